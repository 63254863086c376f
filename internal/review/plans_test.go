package review_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
	"curator/transitions"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// statements are the oracle: each row is one thing said, in all the spellings that a source may have.
// Neighbours differ in a detail that is easy to take for markup or case.
var statements = [][]string{
	{"Stop the service first.", "**Stop** the service  FIRST."},
	{"Do not stop the service first."},
	{"- Keep it < 5 GB", "* keep it < 5 GB"},
	{"- Keep it > 5 GB"},
	{"- Keep it > 50 GB"},
	{"Call grep -f now."},
	{"Call grep -F now."},
	{"```sh\nrm -r Build\n```", "~~~\nrm -r Build\n~~~"},
	{"```sh\nrm -r build\n```"},
	{"## Pitfalls", "### pitfalls"},
	{"| k | v |\n|---|---|\n| port | 80 |"},
	{"| k | v |\n|---|---|\n| port | 8.0 |"},
	{"1. Open https://a.test/x\n   - then wait"},
	{"1. Open https://a.test/y\n   - then wait"},
	{"<!-- a comment -->"},
	{"先备份，再删除。"},
}

// randomLibrary returns the files of a, b and u, and the statement that each block makes, in an outline's order.
func randomLibrary(random *rand.Rand, skills []string) (files map[string]string, said []int) {
	files = map[string]string{}
	for _, skill := range skills {
		content := "---\nname: " + skill + "\ndescription: d\n---\n"
		for range 2 + random.IntN(5) {
			statement := random.IntN(len(statements))
			said = append(said, statement)
			content += "\n" + statements[statement][random.IntN(len(statements[statement]))] + "\n"
		}
		if random.IntN(3) == 0 {
			content = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		files[skill+"/SKILL.md"] = content
		files[skill+"/scripts/go.sh"] = fmt.Sprint("echo ", random.IntN(2))
		if random.IntN(4) == 0 {
			files[skill+"/.env"] = "OF=" + skill
		}
	}
	return files, said
}

func randomPlan(random *rand.Rand, count int) *change.Plan {
	pick := func(usual string, hostile ...string) string {
		if random.IntN(14) > 0 {
			return usual
		}
		return hostile[random.IntN(len(hostile))]
	}
	plan := &change.Plan{Files: []change.PlanFile{{}, {Name: pick("more", "../a", "SKILL", ".merged.json", "x/y"), When: pick("More", "", "x\n- y")}}}
	for _, i := range random.Perm(count) {
		number := fmt.Sprint(i + 1)
		switch fate := random.IntN(14); fate {
		case 0:
		case 1, 2, 3:
			by := random.IntN(count + 2)
			plan.Superseded = append(plan.Superseded, change.Supersession{Blocks: pick(number, "1-99", fmt.Sprint("1-", count)), By: by, Reason: pick("Old.", "")})
		default:
			part := change.Part{Blocks: number}
			if random.IntN(3) == 0 {
				part.Blocks = pick(number, "0", "-1", "3-1", number+","+number, "1-9999999999")
				part.Heading = pick("", "Steps", "x\n```", "---")
				part.Text = pick("", "Then:", "```", "<!--", "<pre>", "- item", "    code", "---\nplatforms: [x]\n---", "For these tasks, read the file named:")
			}
			plan.Files[fate%2].Parts = append(plan.Files[fate%2].Parts, part)
		}
	}
	return plan
}

func readAll(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == ".git" || name[0] == '.' && !strings.Contains(name, "/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// unsaid lists the statements that an agent no longer finds in u, or in the files that u names.
func unsaid(files map[string]string, said []int) (missing []int) {
	text := files["u/SKILL.md"]
	for name, content := range files {
		if inner, ok := strings.CutPrefix(name, "u/"); ok && strings.Contains(files["u/SKILL.md"], "- "+inner+": ") {
			text += "\n" + content
		}
	}
	text = "\n" + strings.ReplaceAll(text, "\r", "")
	for _, statement := range said {
		if !slices.ContainsFunc(statements[statement], func(spelled string) bool { return strings.Contains(text, "\n"+spelled+"\n") }) {
			missing = append(missing, statement)
		}
	}
	return missing
}

func TestNoPlanLosesABlock(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 14))
		files, said := randomLibrary(random, []string{"u", "a", "b"}[seed%2:])
		home := t.TempDir()
		dir := filepath.Join(home, "skills")
		testenv.Write(t, dir, files)
		r, err := repo.Open(repo.Options{Location: library.Location{Dir: dir, Home: home, InHome: true}, Settings: settings.Default()})
		if err != nil {
			t.Fatal(err)
		}
		for range 3 {
			outcome := tryPlans(t, r, random, said, outcomes)
			outcomes[outcome]++
			if got := readAll(t, dir); !maps.Equal(got, files) {
				t.Fatalf("seed %d: after the undo\n%q\nwant\n%q", seed, got, files)
			}
		}
	}
	t.Log(outcomes)
	if outcomes["refused"] < 20 || outcomes["landed"] < 3 || outcomes["accepted"] < 3 {
		t.Errorf("too few of some outcome: %v", outcomes)
	}
}

// tryPlans makes plans until one lands, judges it, and undoes it.
func tryPlans(t *testing.T, r *repo.Repo, random *rand.Rand, said []int, outcomes map[string]int) (outcome string) {
	var p change.Proposal
	var summary *change.Summary
	var plan []byte
	err := r.Write(t.Context(), repo.Normal, func(tx *repo.Tx) error {
		in := change.Intent{Action: change.Merge, Kind: change.Fuse, Skills: []string{"a", "b"}, Into: "u"}
		outline, err := change.NewOutline(tx.Tree, in)
		if err != nil || len(outline.Blocks) != len(said) {
			t.Fatalf("%d blocks for %d statements: %v", len(outline.Blocks), len(said), err)
		}
		for in.Basis = outline.Basis; summary == nil; {
			in.Plan = randomPlan(random, len(said))
			c, err := tx.Build(in)
			if err != nil {
				outcomes["refused"]++
				continue
			}
			summary = c.Summary
		}
		plan, _ = json.Marshal(in.Plan)
		if p, err = tx.Enqueue(change.Proposal{Intent: in, Actor: change.User}); err != nil {
			return err
		}
		// This is how run --yes lands a proposal.
		outcome = "landed"
		if _, err := review.Land(t.Context(), tx, p); err != nil {
			outcome = "accepted"
		}
		return nil
	})
	if err == nil && outcome == "accepted" {
		_, err = review.Accept(t.Context(), r, review.Selection{IDs: []string{p.ID}})
	}
	if err != nil {
		t.Fatalf("%s: %v", plan, err)
	}
	files := readAll(t, r.Dir)
	missing := unsaid(files, said)
	if (len(missing) > 0) != (outcome == "accepted") || (len(missing) > 0) == (p.Approval == change.Routine) {
		t.Fatalf("%s was %s, and statements %v are missing from %q", plan, outcome, missing, files)
	}
	for _, statement := range missing {
		if !slices.ContainsFunc(summary.Superseded, func(shown change.Replaced) bool { return slices.Contains(statements[statement], shown.Old) }) {
			t.Fatalf("%s drops %q, which review does not show", plan, statements[statement])
		}
	}
	for _, source := range []string{"a", "b"} {
		script := files[".archive/"+source+"/scripts/go.sh"]
		if script == "" || !slices.Contains([]string{
			files["u/scripts/go.sh"], files["u/assets/"+source+"/scripts/go.sh"], files["u/references/"+source+"/scripts/go.sh"],
		}, script) {
			t.Fatalf("the script of %s is missing from %q", source, files)
		}
	}
	if _, err := transitions.Revert(t.Context(), r, []string{p.ID}); err != nil {
		t.Fatal(err)
	}
	return outcome
}
