package shell

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// AnalyzePowerShell reads a PowerShell command that starts in dir.
func AnalyzePowerShell(command, dir string, getenv func(string) string) Result {
	s := newScope(dir, getenv)
	s.powerShell(command)
	s.out.Dir = s.dir
	return s.out.Result
}

func (s *scope) powerShell(text string) {
	if len(text) > maxText {
		return
	}
	for r := (psReader{s, text}); r.rest != "" && s.out.steps < maxSteps; s.out.steps++ {
		r.block()
	}
}

// powerShellProgram follows pwsh and powershell when another shell starts them.
func (s *scope) powerShellProgram(args []string, in stream) {
	for i, arg := range args {
		flag, isFlag := strings.CutPrefix(strings.ToLower(arg), "-")
		switch {
		case !isFlag && i == 0:
			s.powerShell(strings.Join(args, " "))
			return
		case !isFlag || flag == "":
		case abbreviates(flag, "command") && first(args[i+1:]) != "-":
			s.powerShell(strings.Join(args[i+1:], " "))
			return
		case abbreviates(flag, "encodedcommand"), flag == "ec":
			// What cannot be decoded does not run either.
			encoded, _ := base64.StdEncoding.DecodeString(first(args[i+1:]))
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(encoded)
			s.powerShell(string(text))
			return
		}
	}
	s.powerShell(in.text)
}

func abbreviates(short, full string) bool { return strings.HasPrefix(full, short) }

// psStatement follows one command or assignment, and returns the strings or paths that it gives, if they are known.
func (s *scope) psStatement(words []psWord, piped []string) []string {
	head := strings.ToLower(words[0].source)
	switch {
	case head == "":
		return nil
	case len(words) > 2 && head[0] == '$' && words[1].source == "=":
		value := cmp.Or(first(s.psStatement(words[2:], piped)), unknown)
		if words[2].source == "$null" || words[2].source == "''" || words[2].source == `""` {
			value = ""
		}
		if name, isEnv := strings.CutPrefix(head, "$env:"); isEnv {
			s.set(strings.ToUpper(name), value)
		} else if len(value) <= maxText/16 {
			s.vars[head[1:]] = value
		}
		return nil
	case len(words) > 1 && strings.Contains(head, "]::"):
		s.dotNetCall(head, s.psPaths(words[1].values))
		return nil
	case len(words) == 1 && strings.ContainsAny(head[:1], `'"$(@`):
		return words[0].values
	case len(words) == 3 && words[1].source == "+":
		return []string{words[0].text() + words[2].text()}
	}
	name := strings.ToLower(program(strings.ReplaceAll(words[0].text(), `\`, "/")))
	if out, isCmdlet := s.cmdlet(name, parseCmdlet(words[1:]), piped); isCmdlet {
		return out
	}
	argv := []string{name}
	for _, word := range words[1:] {
		if word.source == word.text() || filepath.IsAbs(word.text()) {
			argv = append(argv, s.psPaths(word.values)...)
		} else {
			argv = append(argv, word.values...)
		}
	}
	s.run(argv, stream{text: strings.Join(piped, "\n")})
	return nil
}

// dotNetCall follows a static method such as [IO.File]::WriteAllText.
func (s *scope) dotNetCall(name string, args []string) {
	class, method, _ := strings.Cut(name, "]::")
	if !strings.HasSuffix(class, "io.file") && !strings.HasSuffix(class, "io.directory") {
		return
	}
	begins := func(verb string) bool { return strings.HasPrefix(method, verb) }
	switch {
	case method == "delete":
		s.remove(true, first(args))
	case method == "move", method == "replace":
		s.transfer("mv", []string{"--", first(args), first(tail(args))})
	case method == "copy":
		s.write(first(tail(args)))
	case slices.ContainsFunc([]string{"write", "append", "create", "set", "openwrite"}, begins):
		s.write(first(args))
	}
}

// cmdletArgs are a cmdlet's parameters, by the lower-case name that was typed, and its other arguments.
type cmdletArgs struct {
	named      map[string][]string
	positional [][]string
}

// psSwitches are the parameters that take no value. The last few are the flags of the Unix namesakes.
const psSwitches = "recurse force append nonewline noclobber passthru whatif confirm verbose asbytestream file " +
	"directory raw container notypeinformation usebasicparsing rf fr"

func parseCmdlet(words []psWord) cmdletArgs {
	args := cmdletArgs{named: map[string][]string{}}
	for i := 0; i < len(words); i++ {
		if !strings.HasPrefix(words[i].source, "-") {
			args.positional = append(args.positional, words[i].values)
			continue
		}
		name, value, isJoined := strings.Cut(words[i].text()[1:], ":")
		name = strings.ToLower(name)
		// The shortest forms of -Destination, -Path and -Value begin a switch too.
		isSwitch := !slices.Contains([]string{"d", "p", "pa", "v"}, name) &&
			slices.ContainsFunc(strings.Fields(psSwitches), func(full string) bool { return abbreviates(name, full) })
		if isJoined || isSwitch || i+1 == len(words) {
			args.named[name] = []string{value}
		} else {
			i++
			args.named[name] = words[i].values
		}
	}
	return args
}

// get returns the value of any of some parameters, which may have been cut short.
func (a *cmdletArgs) get(names string) []string {
	for name := range strings.FieldsSeq(names) {
		for n := len(name); n > 0; n-- {
			if values, ok := a.named[name[:n]]; ok && (n == len(name) || name[:n] != "f" && name[:n] != "file") {
				return values
			}
		}
	}
	return nil
}

// next is get for a parameter that otherwise takes the next position.
func (a *cmdletArgs) next(names string) []string {
	values := a.get(names)
	if values == nil && len(a.positional) > 0 {
		values, a.positional = a.positional[0], a.positional[1:]
	}
	return values
}

// cmdlet follows the cmdlets that change or name files, and their aliases.
func (s *scope) cmdlet(name string, args cmdletArgs, piped []string) (out []string, known bool) {
	if args.named["whatif"] != nil {
		return nil, true
	}
	items := func() []string {
		const path = "path literalpath filepath pspath lp"
		if len(piped) > 0 && args.get(path) == nil {
			return s.psPaths(piped)
		}
		return s.psPaths(args.next(path))
	}
	files := func() []string { return s.psPaths(args.next("path literalpath filepath")) }
	switch name {
	case "set-content", "sc", "add-content", "ac", "out-file", "tee-object", "tee", "export-csv", "epcsv",
		"export-clixml", "start-transcript":
		s.write(files()...)
	case "clear-content", "clc", "set-itemproperty", "sp", "set-acl":
		s.write(items()...)
	case "new-item", "ni", "mkdir", "md":
		s.newItem(files(), first(args.get("name")))
	case "remove-item", "ri", "rm", "rmdir", "rd", "del", "erase":
		s.removeItems(slices.Concat(items(), s.psPaths(slices.Concat(args.positional...))), args)
	case "copy-item", "cpi", "copy", "cp":
		s.transferItems("cp", items(), args.next("destination"))
	case "move-item", "mi", "move", "mv":
		s.transferItems("mv", items(), args.next("destination"))
	case "rename-item", "rni", "ren":
		from := first(items())
		s.transferItems("mv", []string{from}, []string{filepath.Join(filepath.Dir(from), first(args.next("newname")))})
	case "expand-archive":
		files()
		s.write(cmp.Or(first(s.psPaths(args.next("destinationpath"))), ".") + "/" + unknown)
	case "compress-archive":
		items()
		s.write(s.psPaths(args.next("destinationpath"))...)
	case "invoke-webrequest", "iwr", "invoke-restmethod", "irm":
		s.write(s.psPaths(args.get("outfile"))...)
	case "set-location", "sl", "cd", "chdir":
		s.builtin("cd", files())
	case "push-location", "pushd":
		s.builtin("pushd", files())
	case "pop-location", "popd":
		s.builtin("popd", nil)
	case "invoke-expression", "iex":
		s.powerShell(cmp.Or(first(args.next("command")), first(piped)))
	case "get-content", "gc", "cat", "type":
		for _, file := range items() {
			s.out.Reads = append(s.out.Reads, s.abs(file))
		}
	case "get-item", "gi", "resolve-path", "convert-path":
		return items(), true
	case "get-childitem", "gci", "ls", "dir":
		dir := cmp.Or(first(files()), ".")
		if !s.isDir(dir) {
			return []string{dir}, true
		}
		return s.psPaths([]string{dir + "/" + cmp.Or(first(args.next("filter include")), "*")}), true
	case "join-path":
		parts := slices.Concat(files(), args.next("childpath"), slices.Concat(args.positional...))
		return []string{strings.Join(parts, "/")}, true
	default:
		return nil, false
	}
	return nil, true
}

func (s *scope) newItem(paths []string, name string) {
	if name != "" {
		paths = []string{cmp.Or(first(paths), ".") + "/" + name}
	}
	s.write(slices.DeleteFunc(paths, s.isDir)...)
}

func (s *scope) removeItems(paths []string, args cmdletArgs) {
	for _, path := range paths {
		if name, isEnv := strings.CutPrefix(strings.ToUpper(path), "ENV:"); isEnv {
			s.set(strings.TrimPrefix(name, "/"), "")
		} else {
			s.remove(args.get("recurse rf fr") != nil, path)
		}
	}
}

func (s *scope) transferItems(program string, sources, destination []string) {
	s.transfer(program, slices.Concat([]string{"--"}, sources, []string{cmp.Or(first(s.psPaths(destination)), ".")}))
}
