package change

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"curator/internal/gitstore"
	"curator/internal/testenv"
)

func corpusTree(t *testing.T) gitstore.Tree {
	store, disk := gitstore.Open(t.TempDir(), ""), os.DirFS(testenv.Corpus(t)+"/personal-zh")
	var all []gitstore.File
	err := fs.WalkDir(disk, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(disk, file)
		all = append(all, store.NewFile(file, data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return store.Tree(gitstore.ID{}).With(all...)
}

// Neighbours are merged in threes: routed into a new umbrella, routed into the first, and fused with every block kept.
func TestCorpusMergesAndComesBack(t *testing.T) {
	testenv.Slow(t)
	before := corpusTree(t)
	skills := slices.DeleteFunc(Skills(before), func(skill string) bool { return Gates(before, skill, nil) != "always shown" })
	builder, stays := new(Builder), func(skill string) string { return skill }
	var costs []Cost
	flat, routed := 0, 0
	for i, group := range slices.Collect(slices.Chunk(skills, 3)) {
		in := Intent{Action: Merge, Skills: group, Into: path.Dir(group[0]) + "-all"}
		if i%3 == 1 && len(group) > 1 || path.Dir(group[0]) == "." {
			in.Into = group[0]
		}
		if i%3 == 2 {
			outline, _ := NewOutline(before, in)
			in.Kind, in.Basis = Fuse, outline.Basis
			in.Plan = &Plan{Files: []PlanFile{{"all", "Always", []Part{{Blocks: fmt.Sprint("1-", len(outline.Blocks))}}}}}
		}
		merge, err := builder.Build(before, in)
		if err == nil {
			err = checkLoss(before, merge)
		}
		if err != nil {
			t.Errorf("%v: %v", group, err)
			continue
		}
		for _, r := range manifestOf(merge.Tree, in.Into).Sources {
			routed++
			if r.IsFlat {
				flat++
			}
		}
		if in.Plan == nil {
			costs = append(costs, merge.Summary.Costs...)
		}
		now := merge.Tree
		for _, source := range merge.Skills {
			restored, err := builder.Unmerge(t.Context(), now, Landed{Header: merge.Header, Before: before, After: merge.Tree}, source, stays)
			if err != nil {
				t.Fatal(err)
			}
			now = restored.Tree
		}
		for _, delta := range before.Diff(now) {
			was := strings.Split(string(before.Read(delta.Old.Path)), "\n")
			isOld := func(line string) bool { return slices.Contains(was, line) }
			t.Errorf("after %v came back one by one, %s has %q", group, delta.New.Path,
				slices.DeleteFunc(strings.Split(string(now.Read(delta.New.Path)), "\n"), isOld))
		}
	}
	var was, is, ratios, worst float64
	for _, cost := range costs {
		ratio := float64(cost.After) / float64(cost.Before)
		was, is, ratios = was+float64(cost.Before), is+float64(cost.After), ratios+ratio
		if cost.Before > 500 {
			worst = max(worst, ratio)
		}
	}
	t.Logf("%d routed tasks load %.2f× the tokens in all; the mean ratio is %.2f, and the worst over 500 tokens %.2f",
		len(costs), is/was, ratios/float64(len(costs)), worst)
	t.Logf("%d of %d sources needed no folder", flat, routed)
	if is/was > 1.1 || worst > 1.5 {
		t.Error("routing costs too much")
	}
}
