package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// program returns the name that a command is known by: "/usr/bin/python3.12" is "python".
func program(word string) string {
	name := strings.TrimSuffix(filepath.Base(word), ".exe")
	if strings.HasPrefix(name, "python") || strings.HasPrefix(name, "pypy") {
		return "python"
	}
	return name
}

// run follows one command, and returns what it prints if that is known.
func (s *scope) run(argv []string, in stream) stream {
	s.out.steps++
	if len(argv) == 0 || s.out.steps > maxSteps {
		return stream{}
	}
	name, args := program(argv[0]), argv[1:]
	if body, ok := s.out.funcs[argv[0]]; ok && s.depth < maxDepth {
		outer := s.args
		s.args, s.depth = argv, s.depth+1
		defer func() { s.args, s.depth = outer, s.depth-1 }()
		return s.stmt(body, in)
	}
	if inner, child, ok := s.unwrap(name, args); ok {
		return child.run(inner, in)
	}
	if name == "git" {
		s.git(args)
		return stream{}
	}
	s.out.Commands = append(s.out.Commands, Command{Name: name, Args: args})
	switch {
	case name == "find":
		return s.find(args)
	case name == "xargs":
		s.xargs(args, in)
	case s.builtin(name, args), s.interpreter(name, args, in):
	default:
		s.writer(name, args, in)
		return s.output(name, args, in)
	}
	return stream{}
}

// unwrap takes off a program that only runs another.
func (s *scope) unwrap(name string, args []string) (inner []string, in *scope, ok bool) {
	switch name {
	case "command", "builtin", "exec":
		if o := parseLeading(args, "a"); !o.has("v V") {
			return o.operands, s, true
		}
	case "sudo", "doas":
		return s.sub().environment(parseLeading(args, "u g h p C D R T U user group chdir"), "D chdir")
	case "env":
		return s.sub().environment(parseLeading(args, "u C unset chdir"), "C chdir")
	case "nohup", "setsid", "time", "busybox", "nice", "ionice", "stdbuf", "caffeinate", "npx", "uvx", "watch":
		return parseLeading(args, "n c o e i adjustment").operands, s.sub(), true
	case "timeout", "flock", "chrt", "taskset":
		return tail(parseLeading(args, "s k w signal kill-after").operands), s.sub(), true
	case "uv", "poetry", "pipenv":
		if first(args) == "run" {
			return parseLeading(args[1:], "with python p").operands, s.sub(), true
		}
	}
	return nil, nil, false
}

// environment applies the options and assignments of env or sudo.
func (s *scope) environment(o options, chdir string) ([]string, *scope, bool) {
	if o.has(chdir) {
		s.chdir(o.value(chdir))
	}
	if o.has("i ignore-environment") {
		s.out.Vars["*"] = ""
	}
	for _, name := range o.values("u unset") {
		s.set(name, "")
	}
	argv := o.operands
	for ; strings.Contains(first(argv), "="); argv = argv[1:] {
		name, value, _ := strings.Cut(argv[0], "=")
		s.set(name, value)
	}
	return argv, s, true
}

func (s *scope) builtin(name string, args []string) bool {
	switch name {
	case "cd", "pushd":
		if name == "pushd" {
			s.stack = append(slices.Clip(s.stack), s.dir)
		}
		home, _ := s.lookup("HOME")
		target := cmp.Or(first(parse(args, "").operands), home)
		if target == "-" {
			target = s.vars["OLDPWD"]
		}
		s.chdir(target)
	case "popd":
		s.chdir(last(s.stack))
		s.stack = s.stack[:max(0, len(s.stack)-1)]
	case "eval":
		s.script(strings.Join(args, " "))
	case "trap":
		s.sub().script(first(args))
	case "unset":
		for _, name := range parse(args, "").operands {
			s.set(name, "")
		}
	case "read":
		for _, name := range parse(args, "d n p t u").operands {
			s.set(name, unknown)
		}
	default:
		return false
	}
	return true
}

// interpreter follows code given on the command line or on standard input.
func (s *scope) interpreter(name string, args []string, in stream) bool {
	switch name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash":
		o, child := parseLeading(args, "o O"), s.sub()
		child.args = tail(o.operands)
		if o.has("c") {
			child.script(first(o.operands))
		} else if len(o.operands) == 0 || o.has("s") {
			child.script(in.text)
		}
	case "pwsh", "powershell":
		s.sub().powerShellProgram(args, in)
	case "python":
		s.inline(parseLeading(args, "c m W X"), "c", in)
	case "node", "bun":
		s.inline(parseLeading(args, "e p r eval print"), "e p eval print", in)
	case "php":
		s.inline(parseLeading(args, "r d"), "r", in)
	case "perl", "ruby":
		o := parseLeading(withoutBackupSuffix(args), "e E I M r")
		s.inline(o, "e E", in)
		if o.has("i") {
			s.write(afterScript(o, "e E")...)
		}
	default:
		return false
	}
	return true
}

func (s *scope) inline(o options, flags string, in stream) {
	code := strings.Join(o.values(flags), "\n")
	if code == "" && !o.has("m") && (len(o.operands) == 0 || o.operands[0] == "-") {
		code = in.text
	}
	s.sub().code(code)
}

// output returns what the few commands that are used to build paths print.
func (s *scope) output(name string, args []string, in stream) stream {
	switch name {
	case "pwd":
		return stream{text: s.dir}
	case "echo":
		return stream{text: strings.Join(parseLeading(args, "").operands, " ")}
	case "printf":
		if strings.HasPrefix(first(args), "%s") {
			return stream{text: strings.Join(args[1:], "\n")}
		}
		return stream{text: strings.ReplaceAll(first(args), `\n`, "\n")}
	case "dirname":
		return stream{text: filepath.Dir(cmp.Or(last(args), unknown))}
	case "basename":
		return stream{text: filepath.Base(cmp.Or(first(args), unknown))}
	case "realpath", "readlink":
		return stream{text: s.abs(last(args))}
	case "ls":
		if files := parse(args, "").operands; !slices.ContainsFunc(files, s.isDir) {
			return stream{text: strings.Join(files, "\n")}
		}
	case "cat", "head", "tail", "less", "more", "bat", "sed", "nl":
		for _, arg := range parse(args, "").operands {
			s.out.Reads = append(s.out.Reads, s.abs(arg))
		}
		if name == "cat" && len(args) == 0 {
			return in
		}
	case "sort", "uniq", "tee":
		return in
	}
	return stream{}
}
