package paste_test

import (
	"fmt"
	"html"
	"strings"
)

// wrapping is one of the forms in which code is pasted.
type wrapping struct {
	name string
	wrap func(code string) string
}

func eachLine(code string, change func(number int, line string) string) string {
	var out strings.Builder
	number := 0
	for line := range strings.Lines(code) {
		number++
		out.WriteString(change(number, strings.TrimSuffix(line, "\n")) + "\n")
	}
	return out.String()
}

func prefixed(prefix string) func(string) string {
	return func(code string) string {
		return eachLine(code, func(_ int, line string) string { return prefix + line })
	}
}

func numbered(format string) func(string) string {
	return func(code string) string {
		return eachLine(code, func(n int, line string) string { return fmt.Sprintf(format, n+7, line) })
	}
}

func around(before, after string) func(string) string {
	return func(code string) string { return before + code + after }
}

const stackTrace = `PLEASE submit a bug report and include the crash backtrace.
Stack dump:
0.	Program arguments: opt -passes=sroa reduced.ll
 #0 0x00007f3a1c2 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/usr/lib/libLLVM.so+0x2e)
 #1 0x00007f3a1d0 abort
`

// inBetween puts text before the middle one of the lines that define a value.
func inBetween(text string) func(string) string {
	return func(code string) string {
		at := strings.Index(code[len(code)/2:], "\n  %")
		if at < 0 {
			return text + code
		}
		at += len(code)/2 + 1
		return code[:at] + text + code[at:]
	}
}

func fileCheckDump(code string) string {
	dump := eachLine(code, func(n int, line string) string {
		return fmt.Sprintf("%12d: %s \ncheck:4'0     %s", n, line, strings.Repeat("~", len(line)+1))
	})
	return "t.ll:4:10: error: CHECK: expected string not found in input\n; CHECK: ret i8 3\n         ^\n" +
		"<stdin>:1:1: note: scanning from here\n  %other = add i8 1, 2\n^\n\nInput was:\n<<<<<<\n" + dump + ">>>>>>\n"
}

func diff(code string) string {
	return "diff --git a/t.ll b/t.ll\n--- a/t.ll\n+++ b/t.ll\n@@ -1,9 +1,9 @@\n" + eachLine(code, func(n int, line string) string {
		if n%3 == 2 {
			return "-  store i8 1, ptr %gone\n+" + line
		}
		return " " + line
	})
}

func curlyQuotes(code string) string {
	for strings.Contains(code, `"`) {
		code = strings.Replace(strings.Replace(code, `"`, "“", 1), `"`, "”", 1)
	}
	return code
}

func numberColumn(code string) string {
	return eachLine(code, func(n int, _ string) string { return fmt.Sprint(n) }) + "| " + code + "|"
}

var wrappings = []wrapping{
	{"nothing", around("", "")},
	{"fence", around("```llvm\n", "```\n")},
	{"details", around("<details>\n<summary>The IR</summary>\n\n```\n", "```\n\n</details>\n")},
	{"prose", around("Hi all,\n\nand sorry for the noise. This crashes `opt`:\n\n", "\nAny ideas?\n\nThanks,\nSam\n")},
	{"mail", func(code string) string {
		return "On Monday, Sam wrote:\n" + prefixed("> > ")(code) + "\nThat is a known bug.\n"
	}},
	{"gutter", numbered("%4d  %s")},
	{"gutter with bars", numbered("%4d | %s")},
	{"gutter between lines", numbered("%d\n%s")},
	{"gutter column", numberColumn},
	{"table", numbered("| %d | %s |")},
	{"lit", func(code string) string {
		return "# .---command stdout------------\n" + prefixed("# | ")(code) + "# `-----------\n"
	}},
	{"FileCheck", fileCheckDump},
	{"FileCheck in lit", func(code string) string { return prefixed("# | ")(fileCheckDump(code)) }},
	{"shell", around("sam@box:~/llvm$ opt -S t.ll\n", "$ echo $?\n0\n")},
	{"julia", around("julia> f(x) = x + 1\nf (generic function with 1 method)\n\njulia> @code_llvm f(1)\n", "\njulia>\n")},
	{"colours", func(code string) string {
		return strings.ReplaceAll(prefixed("\x1b[0m")(code), " i32", " \x1b[1;33mi32\x1b[39m")
	}},
	{"entities", func(code string) string { return "<pre>" + html.EscapeString(code) + "</pre>\n" }},
	{"curly quotes", curlyQuotes},
	{"odd spaces", strings.NewReplacer(" ", "\u00a0", ",", ",\u200b").Replace},
	{"CRLF and prose", func(code string) string { return strings.ReplaceAll("Here it is:\n"+code, "\n", "\r\n") }},
	{"stack trace", inBetween(stackTrace)},
	{"verifier", inBetween("Instruction does not dominate all uses!\n")},
	{"diff", diff},
	{"quoted diff", func(code string) string { return prefixed("> ")(diff(code)) }},
	{"dumps", around("*** IR Dump After A on f ***\ndefine void @f() {\n  ret void\n}\n*** IR Dump After B on f ***\n", "")},
}
