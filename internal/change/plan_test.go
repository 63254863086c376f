package change

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"curator/internal/gitstore"
)

type files = map[string]string

func skillText(name, front, body string) string {
	return "---\nname: " + name + "\ndescription: About " + name + ".\n" + front + "---\n" + body
}

// The blocks are 1 to 4, and 5 to 8.
var backups = files{
	"dump/SKILL.md":        skillText("dump", "", "# Dump\n\nStop the app.\n\nRun `scripts/dump.sh -f` into out/a.sql. Never use port 5432.\n\nSee https://a.test/x.\n"),
	"save/SKILL.md":        skillText("save", "", "# save\n\n**Stop** the app.\n\nRun `scripts/dump.sh -F`.\n\nCheck the size.\n"),
	"dump/scripts/dump.sh": "same", "save/scripts/dump.sh": "same",
}

func planned(t *testing.T, tree gitstore.Tree, in Intent) Intent {
	t.Helper()
	in.Action = Merge
	outline, err := NewOutline(tree, in)
	if err != nil {
		t.Fatal(err)
	}
	in.Basis = outline.Basis
	return in
}

func fuse(plan Plan) Intent {
	return Intent{Kind: Fuse, Skills: []string{"dump", "save"}, Into: "u", Plan: &plan}
}

func mainOf(blocks string) []PlanFile { return []PlanFile{{Parts: []Part{{Blocks: blocks}}}} }

// build also says whether the merge needs consent.
func build(t *testing.T, tree gitstore.Tree, in Intent) (c Change, needsConsent bool) {
	t.Helper()
	in.Action = Merge
	c, err := new(Builder).Build(tree, in)
	if err == nil {
		err = checkLoss(tree, c)
	}
	if isLoss(err) {
		t.Fatal(err)
	}
	return c, err != nil
}

func restoreOne(t *testing.T, now, before gitstore.Tree, merge Change, source string) gitstore.Tree {
	t.Helper()
	landed := Landed{Header: merge.Header, Before: before, After: merge.Tree}
	c, err := new(Builder).Unmerge(t.Context(), now, landed, source, func(skill string) string { return skill })
	if err != nil {
		t.Fatal(err)
	}
	return c.Tree
}

func expectFiles(t *testing.T, tree gitstore.Tree, want files) {
	t.Helper()
	for file, ending := range want {
		if got := string(tree.Read(file)); !strings.HasSuffix(got, ending) || tree.File(file).Exists() != (ending != "") {
			t.Errorf("%s is %q, and should end in %q", file, got, ending)
		}
	}
}

func expectSame(t *testing.T, got, want gitstore.Tree) {
	t.Helper()
	for _, delta := range want.Diff(got) {
		t.Errorf("%s is %q, want %q", delta.New.Path, got.Read(delta.New.Path), want.Read(delta.New.Path))
	}
}

func TestFuse(t *testing.T) {
	before := treeOf(t, backups)
	in := planned(t, before, fuse(Plan{
		Files: []PlanFile{
			{Parts: []Part{{Heading: "Back up", Blocks: "2-3,7"}}},
			{Name: "verify", When: "Checking a dump", Parts: []Part{{Text: "Afterwards:", Blocks: "8,4"}}},
		},
		Superseded: []Supersession{{"3", 7, "Newer."}},
	}))
	in.Evals = []Eval{{Source: "save", Prompt: "Back it up"}}
	merge, needsConsent := build(t, before, in)
	expectFiles(t, merge.Tree, files{
		"u/SKILL.md":             "---\n\n" + routerIntro + "\n\n- references/verify.md: Checking a dump\n\n## Back up\n\nStop the app.\n\nRun `scripts/dump.sh -F`.\n",
		"u/references/verify.md": "Afterwards:\n\nCheck the size.\n\nSee https://a.test/x.\n",
		"u/scripts/dump.sh":      "same",
		"u/evals/evals.json":     "for: About save.\"\n    }\n  ]\n}\n",
	})
	s := merge.Summary
	gone := []Fact{{"prohibition", "Never use port 5432"}, {"command", "scripts/dump.sh -f"}, {"path", "out/a.sql"}, {"number", "5432"}}
	if !needsConsent || s.Kept != 4 || s.Repeated != 3 || len(s.Superseded) != 1 || !reflect.DeepEqual(s.Superseded[0].Gone, gone) {
		t.Errorf("needs consent: %v; %+v", needsConsent, s)
	}

	// One source comes back whole, and the other keeps the text that it shares.
	one := restoreOne(t, merge.Tree, before, merge, "dump")
	expectFiles(t, one, files{"dump/SKILL.md": backups["dump/SKILL.md"], "u/SKILL.md": "-F`.\n", "u/scripts/dump.sh": "same"})
	if got := Sources(one, "u"); !slices.Equal(got, []Source{{"save", "save", "SKILL.md"}}) {
		t.Errorf("got %v", got)
	}
	expectSame(t, restoreOne(t, one, before, merge, "save"), before)

	// What was learned since stays.
	learned := one.With(one.Store().NewFile("u/SKILL.md", append(one.Read("u/SKILL.md"), "\nLearned.\n"...)))
	expectFiles(t, restoreOne(t, learned, before, merge, "save"), files{"u/SKILL.md": "---\n\nLearned.\n", "u/references/verify.md": ""})

	edited := before.With(before.Store().NewFile("save/SKILL.md", []byte(strings.Replace(backups["save/SKILL.md"], "size", "date", 1))))
	if _, err := new(Builder).Build(edited, in); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("on an edited source: %v", err)
	}
}

func TestAFaultyPlanIsToldWhatToCorrect(t *testing.T) {
	before := treeOf(t, backups)
	with := func(part Part) []PlanFile { return []PlanFile{{Parts: []Part{{Blocks: "1-8"}, part}}} }
	for want, plan := range map[string]Plan{
		"same words and paths: 4,7-8. Place each": {Files: mainOf("1-3")},
		`"2-99" is no block or rising range`:      {Files: mainOf("2-99")},
		"has these blocks twice: 2":               {Files: with(Part{Blocks: "2"})},
		"by 3, which is not kept":                 {mainOf("1-8"), []Supersession{{"3", 7, "x"}, {"7", 3, "x"}}},
		`with no "reason"`:                        {mainOf("1-8"), []Supersession{{"3", 7, " "}}},
		`"rm -rf /", which is in no block`:        {Files: with(Part{Text: "Then `rm -rf /`."})},
		"is not joining text":                     {Files: with(Part{Text: "<!--"})},
		"cannot name a file":                      {Files: []PlanFile{{"../x", "x", []Part{{Blocks: "1-8"}}}}},
		`needs a "when"`:                          {Files: []PlanFile{{"x", "", []Part{{Blocks: "1-8"}}}}},
	} {
		if _, err := new(Builder).Build(before, planned(t, before, fuse(plan))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDuplicatesNeedNoPlanAndNoConsent(t *testing.T) {
	before := treeOf(t, files{"a/SKILL.md": skillText("a", "", "# A\n\nOne.\n\nTwo.\n"), "b/SKILL.md": skillText("b", "", "# b\r\n\r\n- two.\r\n")})
	merge, needsConsent := build(t, before, Intent{Kind: Supersede, Skills: []string{"b"}, Into: "a"})
	if needsConsent || merge.Tree.File("a/SKILL.md") != before.File("a/SKILL.md") {
		t.Errorf("needs consent: %v; got %q", needsConsent, merge.Tree.Read("a/SKILL.md"))
	}
}

func TestPickingASideSupersedesTheOther(t *testing.T) {
	before := treeOf(t, backups)
	for _, in := range []Intent{fuse(Plan{Files: mainOf("1-8")}), {Skills: []string{"dump", "save"}, Into: "u"}} {
		in = planned(t, before, in)
		in.Conflicts = []Conflict{{"the flag", [2]Side{{Block: 3}, {Block: 7}}}}
		open, needsConsent := build(t, before, in)
		if side := open.Summary.Conflicts[0].Sides[1]; !needsConsent || side.Skill != "save" || side.Quote != "Run `scripts/dump.sh -F`." {
			t.Errorf("needs consent: %v; %+v", needsConsent, side)
		}
		picked, err := in.Pick(before, 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		settled, needsConsent := build(t, before, picked)
		text := string(settled.Tree.Read("u/" + Sources(settled.Tree, "u")[0].File))
		if !needsConsent || len(settled.Summary.Conflicts) > 0 || strings.Contains(text, "5432") || !strings.Contains(text, "a.test") {
			t.Errorf("needs consent: %v; got %q", needsConsent, text)
		}
	}
}

func TestConflictsThatShareABlockAreSettledInOrder(t *testing.T) {
	before := treeOf(t, files{"a/SKILL.md": "Name it a.md.\n", "b/SKILL.md": "Name it b.md.\n", "c/SKILL.md": "Name it c.md.\n"})
	in := planned(t, before, Intent{Kind: Fuse, Skills: []string{"a", "b", "c"}, Into: "u", Plan: &Plan{Files: mainOf("1-3")}})
	in.Conflicts = []Conflict{{"x", [2]Side{{Block: 1}, {Block: 2}}}, {"y", [2]Side{{Block: 1}, {Block: 3}}}}
	for want, choices := range map[string][]Choice{
		"---\nName it c.md.\n":                  {KeepFirst, KeepSecond},
		"---\nName it b.md.\n\nName it c.md.\n": {KeepSecond, KeepSecond},
		"---\nName it a.md.\n\nName it b.md.\n": {KeepBoth, KeepFirst},
	} {
		settled, err := in.Settle(before, choices)
		if err != nil || len(settled.Conflicts) > 0 {
			t.Fatal(err, settled.Conflicts)
		}
		merge, _ := build(t, before, settled)
		expectFiles(t, merge.Tree, files{"u/SKILL.md": want})
	}
	if _, err := in.Settle(before, []Choice{KeepSecond, KeepFirst}); err == nil {
		t.Error("kept a side that the first pick dropped")
	}
}

func TestAMaskedSummaryHasNoPieceOfASecret(t *testing.T) {
	const password = "Xq7Lm2Rt9Vb4Kd8w"
	before := treeOf(t, files{"a/SKILL.md": "Run `mysql -u root -p" + password + " shop`.\n", "b/SKILL.md": "Ask first.\n"})
	merge, _ := build(t, before, planned(t, before, Intent{Kind: Fuse, Skills: []string{"a", "b"}, Into: "u", Plan: &Plan{
		mainOf("2"), []Supersession{{"1", 2, "Safer."}},
	}}))
	got := merge.Summary.Masked().Superseded[0]
	if shown := fmt.Sprint(got); strings.Contains(shown, password[3:9]) || len(got.Gone) == 0 {
		t.Errorf("got %s", shown)
	}
}

func TestPlatformsAreJoinedAndLabelled(t *testing.T) {
	before := treeOf(t, files{
		"a/SKILL.md": skillText("a", "platforms: [macos]\n", "Both.\n\nBrew.\n"),
		"b/SKILL.md": skillText("b", "platforms: [linux]\n", "Both.\n\nApt.\n"),
		"c/SKILL.md": skillText("c", "", "All.\n"),
	})
	for want, in := range map[string]Intent{
		"platforms: [linux, macos]\n---\nBoth.\n\n**On macos only:**\n\nBrew.\n\n**On linux only:**\n\nApt.\n": {
			Kind: Fuse, Skills: []string{"b"}, Into: "a", Plan: &Plan{Files: mainOf("1,2,4")},
		},
		"About a.\n---\n\n" + routerIntro + "\n\n- references/a.md (macos only): About a.\n- references/b.md (linux only): About b.\n- references/c.md: About c.\n": {
			Skills: []string{"b", "c"}, Into: "a",
		},
	} {
		in = planned(t, before, in)
		if _, err := new(Builder).Build(before, in); err == nil {
			t.Error("joined platforms unasked")
		}
		in.JoinPlatforms = true
		merge, needsConsent := build(t, before, in)
		expectFiles(t, merge.Tree, files{"a/SKILL.md": want})
		if !needsConsent || !merge.Summary.Widens {
			t.Error("widened a gate without consent")
		}
	}
}

func TestLayout(t *testing.T) {
	long := "# u\n\n" + strings.Repeat("A long procedure. ", 40) + "\n"
	before := treeOf(t, files{
		"u/SKILL.md": skillText("u", "", long), "u/scripts/run.py": "import json", "u/references/api.md": "U's.", "u/LICENSE": "MIT",
		"pdf-a/SKILL.md": skillText("pdf-a", "", "Read references/api.md, then load the pdf-b skill.\n"), "pdf-a/references/api.md": "A's.",
		"pdf-a/scripts/a.py": "import helper", "pdf-a/scripts/helper.py": "help", "pdf-a/LICENSE": "MIT", "pdf-a/templates/t.md": "T",
		"pdf-b/SKILL.md": skillText("pdf-b", "usage: Twice a day\n", "Run scripts/run.py.\n"), "pdf-b/scripts/run.py": "other",
		"pdf-c/SKILL.md": skillText("pdf-c", "", "C.\n"), "pdf-c/scripts/json.py": "shadow",
		"guide/SKILL.md": "Call skill_view(name='pdf-a', file_path='references/api.md') or skill_view(\"pdf-b\").\n" +
			"Install `pdf-a` with pip.\n\n## Related skills\n\n- **pdf-c**: more\n",
	})
	merge, _ := build(t, before, Intent{Skills: []string{"pdf-a", "pdf-b", "pdf-c"}, Into: "u", Overview: "First."})
	expectFiles(t, merge.Tree, files{
		"u/SKILL.md": "---\n\n" + routerIntro + "\n\n- references/u.md: About u.\n- references/pdf-a.md: About pdf-a.\n" +
			"- references/pdf-b.md: About pdf-b. (Its files are in assets/pdf-b/.)\n" +
			"- references/pdf-c.md: About pdf-c. (Its files are in assets/pdf-c/.)\n\nFirst.\n",
		"u/references/u.md":     long,
		"u/references/pdf-a.md": "Read references/pdf-a-api.md, then load the `u` (references/pdf-b.md) skill.\n",
		"u/references/pdf-b.md": "usage: Twice a day\n---\nRun assets/pdf-b/scripts/run.py.\n",
		"u/scripts/helper.py":   "help", "u/templates/t.md": "T", "u/scripts/json.py": "", "u/pdf-a-LICENSE": "",
		"guide/SKILL.md": "Call skill_view(name='u', file_path='references/pdf-a-api.md') or skill_view(\"u\", file_path=\"references/pdf-b.md\").\n" +
			"Install `pdf-a` with pip.\n\n## Related skills\n\n- **u** (references/pdf-c.md): more\n",
	})
	now := restoreOne(t, merge.Tree, before, merge, "pdf-b")
	expectFiles(t, now, files{"u/references/pdf-a.md": "load the `pdf-b` skill.\n", "u/assets/pdf-b/scripts/run.py": ""})
	now = restoreOne(t, now, before, merge, "pdf-c")
	expectSame(t, restoreOne(t, now, before, merge, "pdf-a"), before)
}

func TestAFusedTextSendsItsReaderToAFileAndNotToItself(t *testing.T) {
	before := treeOf(t, files{
		"card/SKILL.md":   skillText("card", "", "For a paid API, use the `wallet` skill.\n"),
		"wallet/SKILL.md": skillText("wallet", "", "Pay from the wallet.\n"),
		"guide/SKILL.md":  "Use the `wallet` skill.\n",
	})
	plan := Plan{Files: append(mainOf("1"), PlanFile{"apis", "Paid APIs", []Part{{Blocks: "2"}}})}
	merge, _ := build(t, before, planned(t, before, Intent{Kind: Fuse, Skills: []string{"card", "wallet"}, Into: "pay", Plan: &plan}))
	expectFiles(t, merge.Tree, files{
		"pay/SKILL.md":   "use the `pay` (references/apis.md) skill.\n",
		"guide/SKILL.md": "Use the `pay` skill.\n",
	})
}

func TestTheCheckNeedsNoPlan(t *testing.T) {
	before := treeOf(t, backups)
	merge, needsConsent := build(t, before, planned(t, before, fuse(Plan{Files: []PlanFile{
		{Parts: []Part{{Blocks: "2-4"}}}, {"more", "More", []Part{{Blocks: "7-8"}}},
	}})))
	if needsConsent {
		t.Error("a fuse that keeps all needs consent")
	}
	for _, edit := range [][2]string{
		{"Never use", "Use"},
		{"-f`", "-F`"},
		{"a.test/x", "a.test/y"},
		{"out/a.sql", "out/b.sql"},
		{"- references/more.md: More\n", ""},
		{"Stop the app.", "<!--\n\nStop the app."},
	} {
		damaged := merge
		damaged.Tree = merge.Tree.With(before.Store().NewFile("u/SKILL.md", []byte(strings.Replace(string(merge.Tree.Read("u/SKILL.md")), edit[0], edit[1], 1))))
		err := checkLoss(before, damaged)
		if _, needsConsent := errors.AsType[*ConsentError](err); err == nil || needsConsent {
			t.Errorf("with %q for %q: %v", edit[1], edit[0], err)
		}
	}
}

func TestTwoMachinesMergeIntoOneUmbrella(t *testing.T) {
	start := treeOf(t, files{"a/SKILL.md": "A\n", "b/SKILL.md": "B\n", "c/SKILL.md": "C\n"})
	into := func(tree gitstore.Tree, source string) gitstore.Tree {
		merge, _ := build(t, tree, Intent{Skills: []string{source}, Into: "u"})
		return merge.Tree
	}
	base := into(start, "a")
	joined, err := Join{Base: base, Ours: into(base, "c"), Theirs: into(base, "b")}.Merge(t.Context())
	if err != nil || len(joined.Conflicts) > 0 {
		t.Fatal(err, joined.Conflicts)
	}
	expectSame(t, joined.Tree, into(into(base, "b"), "c"))
}
