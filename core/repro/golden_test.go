package repro

import "testing"

// People have stored links like these. Add to the list, but never change or remove an entry.
func TestGoldenLinksOpen(t *testing.T) {
	const function = "define i32 @f(i32 %x) {\n  %p = alloca i32, align 4\n  store i32 %x, ptr %p\n  %y = load i32, ptr %p\n  ret i32 %y\n}\n"
	wantState(t, "http://127.0.0.1:7100/#AYIqS00xtzQ3STXEphycHNKQkgJ0NoLQ6DsopUEyDEhHJWboFSCnwkquWi5AAAAA___p-h_V",
		State{function, map[string]string{"passes": "sroa", "digest": "ed7974e1"}})

	// zlib deflated the rest.
	wantState(t, "AeMCADLXBpM", State{})
	wantState(t, "AeN6v3u_tcLhlbxcDP95AeAxyT0",
		State{Source: "\ufeff; é\r\n\x00\xff\r"})
	wantState(t, "ASPZCjRHqqEuA4ZPrqTmpIEDALHyGRECBmqIUNIuzkxJhQRFfmlJQWkJNMSMdI3V8vJLtMGm2SaqGpklqRq7qBo4oiTSNKQECp0jITQnAEr_kGwM0lGJGacFyHmjEhinAFle2ec",
		State{function, map[string]string{
			"passes": "sroa<preserve-cfg;decompose-structs>", "target": "hexagon", "triple": "hexagon-unknown-elf", "cpu": "hexagonv68",
			"optLevel": "0", "choice": "new side", "view": "output", "lines": "2-3", "not known": "a&b=\n",
		}})
	wantState(t, "Ae3bAQ0AAADCoP6t3XMIPehM6VQ6lU6lU-lUOpVOpVPpVDqVTqVT6VQ6lU6lU-lUOpVOpVPpVDqVTqVT6VQ6lU6lU-lUOpVOpVPpVDqVTqVT6VQ6lU6lU-lUOpVOpVPpVDqVTqVT6VQ6lU6lUx10qgGAKntz",
		State{Source: string(dictionary)})
}

func TestDigestIsFrozen(t *testing.T) {
	// CRC-32's published check value.
	if got := Digest([]byte("123456789")); got != "cbf43926" {
		t.Errorf("got %s", got)
	}
}
