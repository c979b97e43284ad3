//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// firstLoadBudget bounds, in bytes of gzip, all that the page fetches before its first output.
const firstLoadBudget = 2_500_000

// notInFirstLoad names the exceptions, so that a new file counts until someone says otherwise.
var notInFirstLoad = []string{"splinter-full.wasm", "splinter.js", "splinter.d.ts", "licenses.txt"}

// printSize fails if the first load is over its budget.
func printSize() error {
	files, err := os.ReadDir("dist")
	if err != nil {
		return err
	}
	printHeading("Download", "File", "Size", "Gzip", "In the first load")
	var firstLoad int64
	for _, file := range files {
		plain, packed, err := sizes(filepath.Join("dist", file.Name()))
		if err != nil {
			return err
		}
		counted := ""
		if !slices.Contains(notInFirstLoad, file.Name()) {
			firstLoad += packed
			counted = "yes"
		}
		printRow(file.Name(), byteCount(plain), byteCount(packed), counted)
	}
	printRow("**First load**", "", "**"+byteCount(firstLoad)+"**", "")
	if firstLoad > firstLoadBudget {
		return fmt.Errorf("the first load is %d bytes, over its budget of %d", firstLoad, firstLoadBudget)
	}
	return nil
}

func sizes(path string) (plain, packed int64, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return 0, 0, err
	}
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	_, err = packer.Write(content)
	err = errors.Join(err, packer.Close())
	return int64(len(content)), int64(buffer.Len()), err
}
