package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"time"
)

const defaultPort = 7100

// site holds the playground's files. It is nil unless the command was built with the tag "site".
var site fs.FS

// serve runs `splinter serve` until the process is stopped, and returns an exit status if it cannot.
func serve(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("splinter serve", flag.ContinueOnError)
	flags.SetOutput(stderr)
	port := flags.Int("port", defaultPort, "the port on 127.0.0.1; 0 picks a free one")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 1
	}
	if flags.NArg() > 0 {
		fmt.Fprintf(stderr, "splinter serve: error: unexpected argument %q; only the playground is served\n", flags.Arg(0))
		return 1
	}
	if site == nil {
		fmt.Fprintln(stderr, "splinter serve: error: this build holds no playground; ./build.sh makes a bin/splinter that does")
		return 1
	}
	listener, err := listenOnLoopback(*port)
	if err != nil {
		fmt.Fprintf(stderr, "splinter serve: error: %v; choose another port with -port\n", err)
		return 1
	}
	fmt.Fprintf(stdout, "Splinter is at http://%s/\n", listener.Addr())
	fmt.Fprintf(stderr, "splinter serve: error: %v\n", siteServer(site).Serve(listener))
	return 1
}

func listenOnLoopback(port int) (net.Listener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}

func siteServer(files fs.FS) *http.Server {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	return &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
}
