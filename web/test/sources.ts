// Inputs for the tests.

/** A struct that SROA splits, in a function that Hexagon can lower. */
export function pair(name: string): string {
  return `define i32 @${name}(i32 %a, i32 %b) {
  %pair = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 %a, ptr %pair
  store i32 %b, ptr %second
  %x = load i32, ptr %pair
  %y = load i32, ptr %second
  %sum = add i32 %x, %y
  ret i32 %sum
}
`;
}

/** A module of megabytes, for ten thousand functions. */
export function manyPairs(functions: number): string {
  return Array.from({ length: functions }, (_, index) => pair(`f${index}`)).join("");
}

/** On line 2, `%missing` starts at byte column 23, but at UTF-16 column 20. */
export const UNDEFINED_VALUE = `define i32 @f() {
  %"é𝛑" = add i32 %missing, 1
  ret i32 0
}
`;

/** An alloca that escapes, so that decomposition declines it with a remark. */
export const ESCAPING = `declare void @use(ptr)

define i32 @f(i32 %i) {
  %items = alloca [4 x { i32, float }]
  call void @use(ptr %items)
  %item = getelementptr [4 x { i32, float }], ptr %items, i32 0, i32 %i, i32 0
  %value = load i32, ptr %item
  ret i32 %value
}
`;
