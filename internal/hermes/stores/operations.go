package stores

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"
)

// The tools by which an agent reads and changes itself.
const (
	SkillManage = "skill_manage"
	SkillView   = "skill_view"
	MemoryTool  = "memory"
)

// SkillOp is one thing that a call did to a skill.
type SkillOp struct {
	// Action is view, create, patch, edit, delete, write_file or remove_file.
	Action string `json:"action"`
	// Name is a name or a path, as the model spelled it.
	Name         string `json:"name"`
	Category     string `json:"category"`
	Content      string `json:"content"`
	OldString    string `json:"old_string"`
	NewString    string `json:"new_string"`
	ReplaceAll   bool   `json:"replace_all"`
	FilePath     string `json:"file_path"`
	FileContent  string `json:"file_content"`
	AbsorbedInto string `json:"absorbed_into"`
}

// SkillCall is an operation with the call that asked for it. A batch gives one for each of its operations.
type SkillCall struct {
	Call
	SkillOp
}

// SkillCalls returns the skill_manage and skill_view operations of every session, oldest first.
func SkillCalls(ctx context.Context, home string) ([]SkillCall, error) {
	log, err := NewCallLog(SkillManage, SkillView).Update(ctx, home)
	var found []SkillCall
	for _, call := range log.Calls {
		for _, op := range call.SkillOps() {
			found = append(found, SkillCall{call, op})
		}
	}
	return found, err
}

// SkillOps returns the operations of a skill_manage or skill_view call, and nil for any other.
func (c Call) SkillOps() []SkillOp {
	if c.Tool != SkillManage && c.Tool != SkillView {
		return nil
	}
	var ops []SkillOp
	inherit := func(op *SkillOp, outer SkillOp) { op.Name = cmp.Or(op.Name, outer.Name) }
	for _, op := range operations(c.Arguments, inherit) {
		if c.Tool == SkillView {
			op.Action = "view"
		}
		if op.Name != "" {
			ops = append(ops, op)
		}
	}
	return ops
}

// MemoryOp is one edit of a memory file.
type MemoryOp struct {
	// Target is memory or user, and Action is add, replace or remove.
	Target  string `json:"target"`
	Action  string `json:"action"`
	Content string `json:"content"`
	OldText string `json:"old_text"`
}

// MemoryOps returns the edits of a memory call, and nil for any other.
func (c Call) MemoryOps() []MemoryOp {
	if c.Tool != MemoryTool {
		return nil
	}
	inherit := func(op *MemoryOp, outer MemoryOp) { op.Target = cmp.Or(op.Target, outer.Target, "memory") }
	return operations(c.Arguments, inherit)
}

// operations reads arguments that are one operation, or that hold a list of them.
// Fields of the wrong type stay empty.
func operations[Op any](arguments string, inherit func(op *Op, outer Op)) []Op {
	if !json.Valid([]byte(arguments)) {
		return nil
	}
	var outer Op
	var ops []Op
	_ = json.Unmarshal([]byte(arguments), &outer)
	// Some models send the list as a string.
	_ = json.Unmarshal([]byte(gjson.Get(arguments, "operations").String()), &ops)
	if len(ops) == 0 {
		ops = []Op{outer}
	}
	for i := range ops {
		inherit(&ops[i], outer)
	}
	return ops
}
