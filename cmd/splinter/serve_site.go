//go:build site

package main

import (
	"embed"
	"io/fs"
)

// build.sh copies dist/ here, because go:embed cannot reach outside the package.
//
//go:embed site
var embedded embed.FS

func init() {
	site, _ = fs.Sub(embedded, "site") // fails only on a malformed name
}
