package consolidate

import (
	"fmt"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/llm/llmtest"
)

// prose is one block of about so many tokens.
func prose(word string, tokens int) string {
	return strings.Repeat(word+" ", tokens*4/(len(word)+1)) + "\n"
}

func oneFile(blocks string) []args { return []args{{"parts": []args{{"blocks": blocks}}}} }

// backups has the blocks 1 to 3, and 4 to 6.
func backups() files {
	return join(
		skill("pg-dump", "Back up PostgreSQL", "Stop the writers.\n\nWrite the backup to app.dump.\n\nCheck the size."),
		skill("pg-save", "Save a PostgreSQL backup", "stop the **writers**.\n\nWrite the backup to app.sql.\n\nMake sure it is not empty."))
}

func TestTheEditorsPlanBecomesTheUmbrella(t *testing.T) {
	t.Parallel()
	superseded := []args{{"blocks": "6", "by": 3, "reason": "The same check."}}
	conflicts := []args{{"topic": "the file's name", "blocks": []int{2, 5}}}
	for name, tt := range map[string]struct {
		call     args
		kind     change.MergeKind
		why      string
		approval change.Approval
	}{
		"fuse":      {args{"files": oneFile("1-2,5,3,6")}, change.Fuse, "", change.Routine},
		"supersede": {args{"kind": "supersede", "files": oneFile("1-3,5"), "superseded": superseded}, change.Supersede, "supersedes", change.Flagged},
		"conflict":  {args{"files": oneFile("1-3,5-6"), "conflicts": conflicts}, change.Fuse, "the file's name", change.OneByOne},
		"routed":    {args{"conflicts": conflicts}, "", "the file's name", change.OneByOne},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, backups(), files{".usage.json": `{"pg-save": {"use_count": 7, "last_patched_at": "2020-05-01T00:00:00Z"}}`})
			// The umbrella's blocks come first in the merge, and not in what the model is shown.
			plan, requests := f.plan(editing("pg-dump pg-save", mergeWith(tt.call, "pg-save", "pg-dump")))
			f.expect(plan, "merge pg-dump > pg-save")
			if shown := ofRole(requests, judge.Edit)[0].Last().Content; !strings.Contains(shown, "[4] = 1\n[5] Write the backup to app.sql.") {
				t.Errorf("the editor was shown:\n%s", shown)
			}
			p := plan.Proposals[0]
			if p.Kind != tt.kind || p.Approval != tt.approval || !strings.Contains(p.Why, tt.why) || (p.Why == "") != (tt.why == "") {
				t.Fatalf("got %q, %q and %q", p.Kind, p.Approval, p.Why)
			}
			for _, conflict := range p.Conflicts {
				first, second := conflict.Sides[0], conflict.Sides[1]
				if !strings.Contains(first.Quote, "app.dump") || first.Changed.IsZero() || second.Uses != 7 || second.Changed.Year() != 2020 {
					t.Errorf("got %+v", conflict)
				}
			}
			if p.Why != "" {
				return
			}
			f.land(plan)
			const want = "Stop the writers.\n\nWrite the backup to app.dump.\n\nWrite the backup to app.sql.\n\nCheck the size."
			if got := f.read("pg-save/SKILL.md"); !strings.Contains(got, want) {
				t.Errorf("the umbrella reads:\n%s", got)
			}
			if evals := f.read("pg-save/evals/evals.json"); strings.Count(evals, `"prompt"`) != 4 {
				t.Errorf("its evals are:\n%s", evals)
			}
		})
	}
}

func TestADearLayoutIsCorrectedOrWaits(t *testing.T) {
	t.Parallel()
	long := join(skill("pg-dump", "Back up PostgreSQL", prose("dump", 600)), skill("pg-restore", "Restore PostgreSQL", prose("load", 900)))
	dear := mergeWith(args{"files": oneFile("1-2")}, "postgres", "pg-dump", "pg-restore")

	plan, requests := setUp(t, long).plan(editing(pg, dear))
	edits := ofRole(requests, judge.Edit)
	if shown, told := edits[0].Last().Content, edits[1].Last().Content; !strings.Contains(shown, `"sections":"1-1:60`) || !strings.Contains(told, "costs too much") {
		t.Errorf("shown %.400q, and told %q", shown, told)
	}
	if p := plan.Proposals[0]; p.Approval != change.Flagged || !strings.Contains(p.Why, "pg-dump would load 2.5 times") {
		t.Errorf("got %q and %q", p.Approval, p.Why)
	}

	plan, _ = setUp(t, long).plan(editing(pg, dear, merge("postgres", "pg-dump", "pg-restore")))
	if p := plan.Proposals[0]; p.Plan != nil || p.Why != "" {
		t.Errorf("the corrected merge waits because %q", p.Why)
	}
}

func TestAdviceBesideARefusalCostsNoExtraCall(t *testing.T) {
	t.Parallel()
	long := join(skill("pg-dump", "Back up PostgreSQL", prose("dump", 600)), skill("pg-restore", "Restore PostgreSQL", prose("load", 900)))
	dear := mergeWith(args{"files": oneFile("1-2")}, "postgres", "pg-dump", "pg-restore")
	model := editing(pg, together(dear, merge("other", "absent")), merge("postgres", "pg-dump", "pg-restore"))
	if _, requests := setUp(t, long).plan(model); len(ofRole(requests, judge.Edit)) != 2 {
		t.Errorf("the editor was called %d times, want 2", len(ofRole(requests, judge.Edit)))
	}
}

func TestSkillsOfOtherPlatformsMergeAfterReview(t *testing.T) {
	t.Parallel()
	on := func(name, platform string) files {
		const file = "---\nname: %s\ndescription: Back up PostgreSQL on %s\nplatforms: [%[2]s]\n---\nUse the tools of %[2]s.\n"
		return files{name + "/SKILL.md": fmt.Sprintf(file, name, platform)}
	}
	plan, _ := setUp(t, on("pg-dump", "macos"), on("pg-restore", "windows")).plan(editing(pg, merge("postgres", "pg-dump", "pg-restore")))
	if p := plan.Proposals[0]; p.Approval != change.Flagged || !strings.Contains(p.Why, "more platforms") || plan.Routing.FoundBefore != 4 {
		t.Errorf("got %q and %q, with %+v", p.Approval, p.Why, plan.Routing)
	}
}

func TestTheRoutersVerdictDecides(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		after args
		why   string
	}{
		// No word of the description is in a request, and that is no reason to refuse it.
		"found":        {args{"skill": "data/postgres"}, ""},
		"missed":       {args{"skill": "lights"}, "routes worse"},
		"misdescribed": {args{"skill": "postgres", "misdescribed": true}, "routes worse"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := editing(pg, mergeWith(args{"description": "数据库的备份与恢复"}, "postgres", "pg-dump", "pg-restore"))
			plan, requests := setUp(t, postgres()).plan(func(req llmtest.Request) llmtest.Reply {
				trial, index := judgetest.Opening[judge.Trial](req)
				if !judgetest.Is(req, judge.Route) || !strings.Contains(index, "  data:\n    - postgres: 数据库的备份与恢复\n") {
					return model(req)
				}
				var picks []args
				for _, request := range trial.Requests {
					picks = append(picks, args{"request": request.Number, "skill": tt.after["skill"], "misdescribed": tt.after["misdescribed"]})
				}
				return llmtest.Call("skill_pick", args{"picks": picks})
			})
			if p := plan.Proposals[0]; !strings.Contains(p.Why, tt.why) || (p.Approval == change.Flagged) != (tt.why != "") {
				t.Errorf("got %q and %q", p.Approval, p.Why)
			}
			if asked := ofRole(requests, judge.Request)[0].Last().Content; strings.Contains(asked, "数据库") {
				t.Error("the writer of requests saw the umbrella")
			}
			for _, req := range ofRole(requests, judge.Route) {
				if len(req.Messages) != 2 || strings.Contains(req.Last().Content, "pg_dump -Fc") {
					t.Errorf("the router saw more than the index: %s", req.Last().Content)
				}
			}
		})
	}
}

func TestShortGroupsShareACallButNoBlock(t *testing.T) {
	t.Parallel()
	f := setUp(t, backups(), skill("a-one", "Rotate logs", "Stop the writers."), skill("a-two", "Rotate the logs", "Stop the writers."))
	fused := mergeWith(args{"files": oneFile("3-5,7-8")}, "postgres", "pg-dump", "pg-save")
	model := llmtest.Script(together(mergeWith(args{"files": oneFile("1")}, "a-one", "a-two"), fused))
	plan, requests := f.plan(judgetest.Editing(model, []string{"a-one", "a-two"}, []string{"pg-dump", "pg-save"}))
	f.expect(plan, "merge a-two > a-one", "merge pg-dump pg-save > postgres")
	edits := ofRole(requests, judge.Edit)
	if shown := edits[0].Last().Content; len(edits) != 1 || !strings.Contains(shown, "[3] Stop the writers.") || !strings.Contains(shown, "[6] = 3") {
		t.Errorf("%d calls, and the first shows:\n%s", len(edits), shown)
	}
}

func TestMergesAreTestedOnTheIndexOfTheirAgent(t *testing.T) {
	t.Parallel()
	const long = "Back up PostgreSQL databases every night, and copy each backup to a second site"
	for name, want := range map[string]int{"hermes": 57, "claude": 200} {
		f := setUp(t, skill("pg-dump", long, "Dump."), skill("pg-restore", "Restore PostgreSQL", "Load."))
		f.readers = []cost.Reader{{Agent: agent.Named(name)}}
		f.Settings.Concurrency = 1
		_, requests := f.plan(editing(pg, merge("postgres", "pg-dump", "pg-restore")))
		reading, _ := judgetest.Opening[judge.Reading](ofRole(requests, judge.Edit)[0])
		_, index := judgetest.Opening[judge.Trial](ofRole(requests, judge.Route)[0])
		if reading.MaxDescription != want || strings.Contains(index, long) != (want > len(long)) {
			t.Errorf("%s: descriptions may have %d characters, and the index is:\n%s", name, reading.MaxDescription, index)
		}
	}
}
