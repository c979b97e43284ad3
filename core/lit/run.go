package lit

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Runner supplies the programs that RUN lines may call.
type Runner interface {
	Programs() []string
	// Run runs one of the programs and returns its exit status.
	Run(program string, p *Process) int
}

// Result is what became of one RUN line.
type Result struct {
	Passed bool
	// Refused is set if the line asks for what no test may do, or cannot be read.
	Refused bool
	Message string // why it did not pass
	Output  string // what its last pipeline wrote
	Errors  string // what its commands wrote to standard error
}

// Session runs the lines of one script, which share their files.
type Session struct {
	runner Runner
	files  memory
}

// NewSession returns a session in which nothing has been written.
func NewSession(script *Script, runner Runner) *Session {
	return &Session{runner, memory{script: script, written: map[string]string{}}}
}

// Run runs one line. A pipeline fails if any of its commands does.
func (s *Session) Run(line *Line) Result {
	if line.Err != nil {
		return Result{Refused: true, Message: line.Err.Error()}
	}
	known := s.runner.Programs()
	for _, c := range line.Commands {
		if !slices.Contains(known, c.Program) {
			return Result{Refused: true, Message: fmt.Sprintf("the program %q is refused: RUN lines can call not, %s", c.Program, strings.Join(known, ", "))}
		}
	}
	s.files.refusal = nil
	errors := stream{files: &s.files}
	var output []byte
	failure, before := "", ";"
	for rest := line.Commands; len(rest) > 0 && s.files.refusal == nil; {
		length := slices.IndexFunc(rest, func(c Command) bool { return c.Then != "|" }) + 1
		if before == ";" || (before == "&&") == (failure == "") {
			output, failure = s.pipeline(rest[:length], &errors)
		}
		before, rest = rest[length-1].Then, rest[length:]
	}
	if s.files.refusal != nil {
		return Result{Refused: true, Message: s.files.refusal.Error()}
	}
	return Result{Passed: failure == "", Message: failure, Output: string(output), Errors: string(errors.data)}
}

// pipeline runs commands one after the other, and describes the first that fails.
func (s *Session) pipeline(commands []Command, errors *stream) (piped []byte, failure string) {
	for i := 0; i < len(commands) && s.files.refusal == nil; i++ {
		c, output := &commands[i], stream{files: &s.files}
		status, err := s.command(c, piped, &output, errors)
		switch piped = output.data; {
		case failure != "":
		case err != nil:
			failure = err.Error()
		case c.Nots%2 == 1 && status == 0:
			failure = c.Program + " succeeded, but 'not' expects it to fail"
		case c.Nots%2 == 0 && status != 0:
			failure = fmt.Sprintf("%s failed with status %d", c.Program, status)
		}
	}
	return piped, failure
}

func (s *Session) command(c *Command, input []byte, output, errors *stream) (status int, err error) {
	p := Process{Args: c.Args, In: bytes.NewReader(input), Out: output, Err: errors, Files: &s.files, Getenv: func(string) string { return "" }}
	files := make([]stream, len(c.Redirects))
	for i, r := range c.Redirects {
		files[i].files = &s.files
		switch r.Operator {
		case "<":
			text, err := s.files.ReadFile(r.File)
			if err != nil {
				return 0, err
			}
			p.In = strings.NewReader(text)
		case "2>&1":
			p.Err = p.Out
		case ">&2", "1>&2":
			p.Out = p.Err
		case "2>", "2>>":
			p.Err = &files[i]
		case "&>", ">&":
			p.Out, p.Err = &files[i], &files[i]
		default:
			p.Out = &files[i]
		}
	}
	status = s.runner.Run(c.Program, &p)
	for i, r := range c.Redirects {
		start := ""
		if strings.HasSuffix(r.Operator, ">>") {
			start = s.files.written[path.Clean(r.File)]
		}
		if r.File != "" && r.Operator != "<" && err == nil {
			err = s.files.store(r.File, start, files[i].data)
		}
	}
	return status, err
}
