package mir

// Arena hands out many small slices from a few large ones.
type Arena[T any] struct{ chunk []T }

// Reset takes back all that was handed out.
func (a *Arena[T]) Reset() { a.chunk = a.chunk[:0] }

// Take returns room for n items, with whatever was in it.
func (a *Arena[T]) Take(n int) []T {
	if cap(a.chunk)-len(a.chunk) < n {
		a.chunk = make([]T, 0, 2*cap(a.chunk)+n)
	}
	start := len(a.chunk)
	a.chunk = a.chunk[:start+n]
	return a.chunk[start : start+n : start+n]
}
