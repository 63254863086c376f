package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Fields returns a skill's gates and needs.
func Fields(tree gitstore.Tree, skill string) []skillmd.Field {
	return fieldsBeside(tree, skill+"/"+skillmd.FileName)
}

// fieldsBeside takes the path of a SKILL.md, which has another name in a copy.
func fieldsBeside(tree gitstore.Tree, skillFile string) []skillmd.Field {
	codexFile := path.Join(path.Dir(skillFile), skillmd.CodexFile)
	return append(skillmd.Fields(skillmd.FileName, tree.Read(skillFile)),
		skillmd.Fields(skillmd.CodexFile, tree.Read(codexFile))...)
}

func fieldsOfCopy(before, after gitstore.Tree, copied Move) []skillmd.Field {
	if r, umbrella, ok := recordOf(after, copied.To); ok {
		return r.fields(after, umbrella)
	}
	return fieldsBeside(after, namesInFolder(before, copied)[copied.From+"/"+skillmd.FileName])
}

// IsManualOnly reports whether only a person may call a skill. They call it by its name, so no run merges it away.
func IsManualOnly(tree gitstore.Tree, skill string) bool {
	return slices.ContainsFunc(Fields(tree, skill), skillmd.Field.IsManualOnly)
}

// Gates describes when and how an agent loads a skill. Only skills with equal gates may merge.
func Gates(tree gitstore.Tree, skill string, disabled map[string][]string) string {
	return describeGates(Fields(tree, skill), disabled[Name(tree, skill)])
}

// GatesBesidePlatforms is equal for skills that may merge with [Intent.JoinPlatforms].
func GatesBesidePlatforms(tree gitstore.Tree, skill string, disabled map[string][]string) string {
	return describeGates(besidePlatforms(Fields(tree, skill)), disabled[Name(tree, skill)])
}

func describeGates(fields []skillmd.Field, disabled []string) string {
	var gates []string
	for _, gate := range skillmd.OfClass(fields, skillmd.Gate) {
		gates = append(gates, gate.String())
	}
	slices.Sort(gates)
	if off := strings.Fields(strings.ToLower(strings.Join(disabled, " "))); len(off) > 0 {
		slices.Sort(off)
		gates = append(gates, "disabled on "+strings.Join(slices.Compact(off), ", "))
	}
	return cmp.Or(strings.Join(gates, "; "), "always shown")
}

// checkGatesCanMove refuses a source with a gate, such as a hook, that names one of its own files.
// In the umbrella the same words would name another file.
func (b *Builder) checkGatesCanMove(tree gitstore.Tree, source string) error {
	place := placeIn(tree, b.Library, source+"/"+skillmd.FileName, source)
	for _, gate := range skillmd.OfClass(Fields(tree, source), skillmd.Gate) {
		for _, m := range mention.Find(gate.Value, place) {
			if Owner(tree, m.Target) == source {
				return hint.Errorf("make it the umbrella, or leave it out", "%s must stay: its gate %s names %s",
					source, text.Line(gate.Key()), m.Target)
			}
		}
	}
	return nil
}

// carryFields gives an umbrella those of the fields that it lacks.
func carryFields(tree gitstore.Tree, umbrella string, fields []skillmd.Field) (gitstore.Tree, error) {
	for _, field := range skillmd.Missing(fields, Fields(tree, umbrella)) {
		file := umbrella + "/" + field.File
		data, err := field.AddTo(tree.Read(file))
		if old := tree.File(file); err == nil && old.Exists() && !old.IsRegular() {
			err = fmt.Errorf("%s is a link", file)
		}
		if err == nil {
			tree, err = applyWrites(tree, []Write{{Path: file, Data: data}})
		}
		if err != nil {
			return tree, hint.Errorf("mend it, or choose another umbrella", "cannot carry %s over to %s: %w",
				text.Line(field.Key()), file, err)
		}
	}
	return tree, nil
}

// settleFields follows the undoing of c.Copies. The umbrella, which is now in home, loses the needs that only those
// sources brought, and keeps its gates and what its other sources need.
func settleFields(c *Change, original gitstore.Tree, merge Landed, home string) error {
	if !HasSkill(c.Tree, home) {
		return nil
	}
	var brought, wanted []skillmd.Field
	// A fused source that left earlier kept its needs in the umbrella for as long as its blocks were there.
	for _, copied := range merge.Copies {
		brought = append(brought, Fields(merge.Before, copied.From)...)
		brought = append(brought, fieldsOfCopy(merge.Before, merge.After, copied)...)
	}
	_, folders := c.Tree.Dir(home + "/references").Children()
	for _, folder := range folders {
		wanted = append(wanted, fieldsBeside(c.Tree, path.Join(home, "references", folder, MergedFile))...)
	}
	for _, r := range manifestOf(c.Tree, home).Sources {
		wanted = append(wanted, r.fields(c.Tree, home)...)
	}
	staying := append(Fields(merge.Before, merge.Into), wanted...)
	unwanted := skillmd.Missing(skillmd.OfClass(brought, skillmd.Need), staying)
	for _, need := range skillmd.Common(unwanted, Fields(c.Tree, home)) {
		file := home + "/" + need.File
		// In a file that cannot be edited, a need too many does no harm.
		data, err := need.RemoveFrom(c.Tree.Read(file))
		if err != nil {
			continue
		}
		if c.Tree, err = applyWrites(c.Tree, []Write{{Path: file, Data: data, Delete: len(data) == 0}}); err != nil {
			return err
		}
	}
	files := OwnFiles(c.Tree, home)
	hasOnlyFields := !slices.ContainsFunc(files, func(file gitstore.File) bool {
		return !slices.Contains(skillmd.FieldFiles, strings.TrimPrefix(file.Path, home+"/"))
	})
	if hasOnlyFields && isHollow(Doc(c.Tree, home)) && !isHollow(Doc(merge.Before, merge.Into)) {
		c.Tree = c.Tree.With(removals(files)...)
		return nil
	}
	// Undoing the merge that made Codex's file has removed it whole.
	had := skillmd.Fields(skillmd.CodexFile, original.Read(home+"/"+skillmd.CodexFile))
	var err error
	c.Tree, err = carryFields(c.Tree, home, append(skillmd.OfClass(had, skillmd.Gate), skillmd.Common(had, wanted)...))
	return err
}
