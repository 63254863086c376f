package stores

import (
	"strings"

	"github.com/tidwall/gjson"
)

// The tools by which an agent writes any file.
const (
	PatchTool     = "patch"
	WriteFileTool = "write_file"
)

// writesElsewhere reports whether a call is a file tool's, and cannot be about a skill. Most are, and they are large.
func (c Call) writesElsewhere() bool {
	return (c.Tool == PatchTool || c.Tool == WriteFileTool) &&
		!strings.Contains(c.Arguments, "skills") && !strings.Contains(c.Arguments, "SKILL.md")
}

// FileCalls returns the writes of the file tools, oldest first, as skill_manage would spell them.
// They name no skill, and FilePath is the path that the model gave.
func (l *CallLog) FileCalls() []SkillCall {
	var found []SkillCall
	for _, call := range l.Calls {
		for _, op := range call.fileOps() {
			if op.FilePath != "" {
				found = append(found, SkillCall{call, op})
			}
		}
	}
	return found
}

func (c Call) fileOps() []SkillOp {
	get := func(name string) string { return gjson.Get(c.Arguments, name).String() }
	switch {
	case c.Tool == WriteFileTool:
		return []SkillOp{{Action: "write_file", FilePath: get("path"), FileContent: get("content")}}
	case c.Tool != PatchTool:
		return nil
	case get("mode") == "patch":
		return hunks(get("patch"))
	}
	return []SkillOp{{
		Action: "patch", FilePath: get("path"), OldString: get("old_string"), NewString: get("new_string"),
		ReplaceAll: get("replace_all") == "true",
	}}
}

// hunks reads a patch in the V4A format: an operation for each new file, and for each hunk of the others.
func hunks(patch string) []SkillOp {
	ops := []SkillOp{{}}
	for line := range strings.Lines(strings.ReplaceAll(patch, "\r\n", "\n")) {
		op := &ops[len(ops)-1]
		heading, file, _ := strings.Cut(line, ":")
		switch {
		case heading == "*** Update File":
			ops = append(ops, SkillOp{Action: "patch", FilePath: strings.TrimSpace(file)})
		case heading == "*** Add File":
			ops = append(ops, SkillOp{Action: "write_file", FilePath: strings.TrimSpace(file)})
		case strings.HasPrefix(line, "***"):
			ops = append(ops, SkillOp{})
		case strings.HasPrefix(line, "@@"):
			ops = append(ops, SkillOp{Action: op.Action, FilePath: op.FilePath})
		case op.Action == "write_file":
			op.FileContent += strings.TrimPrefix(line, "+")
		case line[0] == '+':
			op.NewString += line[1:]
		case line[0] == '-':
			op.OldString += line[1:]
		default:
			op.OldString += strings.TrimPrefix(line, " ")
			op.NewString += strings.TrimPrefix(line, " ")
		}
	}
	for i, op := range ops {
		// The file may end without a line break.
		if op.NewString != "" {
			ops[i].OldString, ops[i].NewString = strings.TrimSuffix(op.OldString, "\n"), strings.TrimSuffix(op.NewString, "\n")
		}
	}
	return ops
}
