package shell

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/regular"
)

// writer records the files that a well-known program changes.
func (s *scope) writer(name string, args []string, in stream) {
	switch name {
	case "rm", "rmdir", "unlink", "trash", "trash-put":
		o := parse(args, "")
		s.remove(o.has("r R recursive") || strings.HasPrefix(name, "trash"), o.operands...)
	case "tee", "sponge", "vi", "vim", "nvim", "ex", "ed", "nano", "emacs", "dos2unix", "unix2dos", "mkfifo":
		if o := parse(args, "c"); !o.has("R") {
			s.write(o.operands...)
		}
	case "touch", "truncate", "shred":
		s.write(parse(args, "r d t s n reference date size").operands...)
	case "mkdir":
		s.write(slices.DeleteFunc(parse(args, "m mode").operands, s.isDir)...)
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		s.chmod(args)
	case "cp", "mv", "ln", "install", "rsync", "scp":
		s.transfer(name, args)
	case "dd":
		for _, arg := range args {
			if target, ok := strings.CutPrefix(arg, "of="); ok {
				s.write(s.expandHome(target))
			}
		}
	case "curl", "wget":
		s.download(name, args)
	case "tar", "unzip", "zip", "gzip", "gunzip", "bzip2", "xz":
		s.archiver(name, args)
	case "patch":
		s.patch(args, in)
	case "apply_patch":
		s.out.Effects = append(s.out.Effects, s.patchEffects(cmp.Or(first(args), in.text))...)
	default:
		s.write(filterTargets(name, args)...)
	}
}

// filterTargets returns the files written by a program that prints, unless a flag says otherwise.
func filterTargets(name string, args []string) []string {
	switch name {
	case "sed", "gsed":
		if o := parse(withoutBackupSuffix(args), "e f l expression file"); o.has("i in-place") {
			o.operands = slices.DeleteFunc(o.operands, func(arg string) bool { return arg == "" }) // BSD's -i ''
			return afterScript(o, "e f expression file")
		}
	case "awk", "gawk":
		if o := parse(args, "i f v F include"); o.value("i include") == "inplace" {
			return afterScript(o, "f")
		}
	case "yq":
		if o := parse(args, ""); o.has("i inplace") {
			return []string{last(o.operands)}
		}
	case "prettier", "gofmt", "shfmt":
		if o := parse(args, ""); o.has("w write") {
			return o.operands
		}
	case "sort", "pandoc", "iconv", "shuf":
		return parse(args, "o output t k f").values("o output")
	}
	return nil
}

// withoutBackupSuffix turns -i.bak into -i, so that the suffix is not read as flags.
func withoutBackupSuffix(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if flags, _, ok := strings.Cut(arg, "i."); ok && strings.HasPrefix(flags, "-") && len(flags) < 5 {
			args[i] = flags + "i"
		}
	}
	return args
}

// afterScript returns the file operands of a program whose first operand is its script, unless a flag gave one.
func afterScript(o options, scriptFlags string) []string {
	if o.has(scriptFlags) {
		return o.operands
	}
	return tail(o.operands)
}

func (s *scope) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := s.lookup("HOME")
		return cmp.Or(home, unknown) + "/" + rest
	}
	return path
}

func (s *scope) chmod(args []string) {
	o := parse(args, "m reference")
	for _, target := range afterScript(o, "w x r m reference") { // "-x" is a mode
		s.add(Effect{Path: target, Deep: o.has("R recursive")})
	}
}

// transfer follows the programs that take sources and a destination.
func (s *scope) transfer(name string, args []string) {
	valued := "t S target-directory suffix"
	switch name {
	case "install":
		valued += " m o g mode owner group"
	case "rsync":
		valued = "e f exclude include filter exclude-from files-from"
	case "scp":
		valued = "P i o F J"
	}
	o := parse(args, valued)
	sources, dest := o.operands, ""
	switch {
	case name == "rsync" && o.has("n dry-run"):
		return
	case name == "install" && o.has("d"):
		s.write(slices.DeleteFunc(sources, s.isDir)...)
		return
	case name != "rsync" && o.has("t target-directory"):
		dest = o.value("t target-directory") + "/"
	case len(sources) > 1:
		sources, dest = sources[:len(sources)-1], last(sources)
	case name == "ln":
		dest = "."
	}
	if dest == "" || remote(dest) {
		return
	}
	into := !o.has("T no-target-directory") && (strings.HasSuffix(dest, "/") || s.isDir(dest))
	for _, source := range sources {
		target := dest
		if into && (name != "rsync" || !strings.HasSuffix(source, "/")) {
			target += "/" + filepath.Base(source)
		}
		s.transferOne(name, o, source, target)
	}
}

func (s *scope) transferOne(name string, o options, source, target string) {
	switch {
	case name == "mv" || o.has("remove-source-files"):
		s.remove(true, source)
	case name == "ln" && !o.has("s symbolic"):
		s.write(source) // a hard link is a second way to write the file
	}
	from := s.abs(source)
	switch {
	case name == "ln":
		s.remove(false, target)
	case o.has("delete"):
		s.add(Effect{Path: target, Deep: true})
	case s.isDir(source):
		inSource := func(rel string) bool { return regular.HasEntry(filepath.Join(from, rel)) }
		s.add(Effect{Path: target, Deep: true, Reaches: inSource})
	default:
		s.write(target)
	}
}

func remote(arg string) bool {
	host, _, ok := strings.Cut(arg, ":")
	return ok && len(host) > 1 && !strings.Contains(host, "/")
}

func (s *scope) download(name string, args []string) {
	var o options
	var files []string
	var dir string
	var byURL bool
	if name == "curl" {
		o = parse(args, "o D c H d X u A e F T w m b output output-dir dump-header cookie-jar header data request")
		files = o.values("o output D dump-header c cookie-jar")
		dir, byURL = o.value("output-dir"), o.has("O remote-name")
	} else {
		o = parse(args, "O P o output-document directory-prefix output-file header")
		files, dir = o.values("O output-document o output-file"), o.value("P directory-prefix")
		byURL = !o.has("O output-document spider")
	}
	if byURL {
		for _, url := range o.operands {
			files = append(files, path.Base(url))
		}
	}
	for _, file := range files {
		if dir != "" && !filepath.IsAbs(file) {
			file = dir + "/" + file
		}
		if file != "-" {
			s.write(file)
		}
	}
}

// archiver follows tar and its like. An archive's content is unknown, so only its destination folder counts.
func (s *scope) archiver(name string, args []string) {
	switch name {
	case "tar":
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			args = oldTarFlags(args[0], args[1:])
		}
		o := parse(args, "f C file directory exclude")
		switch {
		case o.has("x extract") && !o.has("O to-stdout"):
			s.write(cmp.Or(o.value("C directory"), ".") + "/" + unknown)
		case o.has("c r u create append") && o.value("f file") != "-":
			s.write(o.value("f file"))
		}
		if o.has("remove-files") && !o.has("C directory") {
			s.remove(true, o.operands...)
		}
	case "unzip":
		if o := parse(args, "d x P"); !o.has("l p t v c Z") {
			s.write(cmp.Or(o.value("d"), ".") + "/" + unknown)
		}
	case "zip":
		s.write(first(parse(args, "x P").operands))
	default:
		if o := parse(args, "S"); !o.has("c stdout l t") {
			for _, file := range o.operands {
				s.add(Effect{Path: file, Deep: o.has("r")})
			}
		}
	}
}

// oldTarFlags spells "cfz a.tgz" as "-c -f a.tgz -z".
func oldTarFlags(letters string, rest []string) []string {
	var args []string
	for _, letter := range letters {
		args = append(args, "-"+string(letter))
		if letter == 'f' || letter == 'C' {
			args, rest = append(args, first(rest)), tail(rest)
		}
	}
	return append(args, rest...)
}
