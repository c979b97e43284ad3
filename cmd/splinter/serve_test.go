package main

import (
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

var smallSite = fstest.MapFS{
	"index.html":    {Data: []byte("<!doctype html>")},
	"splinter.wasm": {Data: []byte("\x00asm")},
}

func TestServeAnswersOnlyForTheSite(t *testing.T) {
	for _, c := range []struct {
		method, path string
		status       int
		contentType  string
	}{
		{http.MethodGet, "/", http.StatusOK, "text/html"},
		{http.MethodGet, "/splinter.wasm", http.StatusOK, "application/wasm"},
		{http.MethodGet, "/serve.go", http.StatusNotFound, "text/plain"},
		{http.MethodGet, "/%2e%2e/%2e%2e/go.mod", http.StatusNotFound, "text/plain"},
		{http.MethodPost, "/", http.StatusMethodNotAllowed, "text/plain"},
	} {
		answer := httptest.NewRecorder()
		siteServer(smallSite).Handler.ServeHTTP(answer, httptest.NewRequest(c.method, c.path, nil))
		if got := answer.Header().Get("Content-Type"); answer.Code != c.status || !strings.HasPrefix(got, c.contentType) {
			t.Errorf("%s %s: got %d %s, want %d %s", c.method, c.path, answer.Code, got, c.status, c.contentType)
		}
	}
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	taken, err := listenOnLoopback(0)
	if err != nil {
		t.Fatal(err)
	}
	built := site
	t.Cleanup(func() { site, _ = built, taken.Close() })
	address := taken.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		t.Errorf("listening on %v, which is not loopback", address)
	}
	for _, c := range []struct {
		site fs.FS
		args []string
		want string
	}{
		{nil, nil, "./build.sh"},
		{smallSite, []string{"folder"}, `unexpected argument "folder"`},
		{smallSite, []string{"-port=x"}, "invalid value"},
		{smallSite, []string{"--port", strconv.Itoa(address.Port)}, "choose another port"},
	} {
		site = c.site
		var stdout, stderr strings.Builder
		if status := serve(c.args, &stdout, &stderr); status != 1 || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) {
			t.Errorf("serve %q: status %d, output %q, errors %q; want 1 and %q", c.args, status, &stdout, &stderr, c.want)
		}
	}
}
