package shell

import (
	"slices"
	"strings"
)

// options is a command line split the way getopt splits it.
type options struct {
	flags    map[string][]string
	operands []string
}

// parse splits args. valued lists, with spaces between, the flags that take a value: "t target-directory".
func parse(args []string, valued string) options { return split(args, valued, false) }

// parseLeading is parse for a command whose options end at its first operand.
func parseLeading(args []string, valued string) options { return split(args, valued, true) }

func split(args []string, valued string, leading bool) options {
	o := options{flags: map[string][]string{}}
	takesValue := strings.Fields(valued)
	for len(args) > 0 {
		arg := args[0]
		switch {
		case arg == "--":
			o.operands = append(o.operands, args[1:]...)
			return o
		case len(arg) > 1 && arg[0] == '-':
			args = o.flag(arg, args[1:], takesValue)
		case leading:
			o.operands = args
			return o
		default:
			o.operands, args = append(o.operands, arg), args[1:]
		}
	}
	return o
}

// flag records one word of flags, and returns the words that it did not use.
func (o options) flag(arg string, rest, takesValue []string) []string {
	record := func(name, value string, next bool) {
		if next && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		o.flags[name] = append(o.flags[name], value)
	}
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, joined := strings.Cut(long, "=")
		record(name, value, !joined && slices.Contains(takesValue, name))
		return rest
	}
	for i := 1; i < len(arg); i++ {
		name := arg[i : i+1]
		if slices.Contains(takesValue, name) {
			record(name, arg[i+1:], i+1 == len(arg))
			break
		}
		record(name, "", false)
	}
	return rest
}

func (o options) has(names string) bool { return len(o.values(names)) > 0 }

func (o options) values(names string) []string {
	var all []string
	for name := range strings.FieldsSeq(names) {
		all = append(all, o.flags[name]...)
	}
	return all
}

func (o options) value(names string) string { return last(o.values(names)) }

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

func last(list []string) string { return first(list[max(0, len(list)-1):]) }

func tail(list []string) []string { return list[min(1, len(list)):] }
