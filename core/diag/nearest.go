package diag

// Suggest returns "; did you mean 'x'?" for the candidate that is the likeliest to have been
// mistyped as word, or "" if none is close.
func Suggest(word string, candidates []string) string {
	const longest = 200 // keeps the comparison, which is quadratic, quick
	best, least := "", min(3, (len(word)+2)/3)+1
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); candidate == word || gap >= least || -gap >= least || len(word) > longest {
			continue
		}
		if distance := editDistance(word, candidate); distance < least && distance < len(word) {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean '" + best + "'?"
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	rows := make([]int, 3*(len(b)+1))
	older, previous, current := rows[:len(b)+1], rows[len(b)+1:2*(len(b)+1)], rows[2*(len(b)+1):]
	for j := range current {
		current[j] = j
	}
	for i := range len(a) {
		older, previous, current = previous, current, older
		current[0] = i + 1
		for j := range len(b) {
			cost := min(previous[j], previous[j+1], current[j]) + 1
			if a[i] == b[j] {
				cost = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			current[j+1] = cost
		}
	}
	return current[len(b)]
}
