package consolidate

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/library"
	"curator/internal/llm/llmtest"
	"curator/internal/review"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type files = map[string]string

func skill(at, description, body string) files {
	return files{at + "/SKILL.md": fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", path.Base(at), description, body)}
}

func postgres() files {
	return join(
		skill("data/pg-dump", "Back up PostgreSQL databases with pg_dump", "Run `pg_dump -Fc app` for a nightly PostgreSQL backup."),
		skill("data/pg-restore", "Restore PostgreSQL databases from a pg_dump backup", "Run `pg_restore -d app` on a PostgreSQL backup."),
		skill("lights", "Dim the living room lights", "Call the bridge with a scene."),
	)
}

// pairs gives n groups of two skills, each on a subject of its own.
func pairs(n int) files {
	all := files{}
	for i := range n {
		word := fmt.Sprintf("%c%cx", 'a'+i/26, 'a'+i%26)
		words := fmt.Sprintf("%[1]sa %[1]sb %[1]sc", word)
		all = join(all, skill(word+"-one", words, words), skill(word+"-two", words, words+"."))
	}
	return all
}

func join(sets ...files) files {
	all := files{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

type fixture struct {
	*testing.T
	*repo.Repo
	// env changes the model's settings.
	env     []string
	readers []cost.Reader
}

func setUp(t *testing.T, sets ...files) *fixture {
	t.Helper()
	home := t.TempDir()
	testenv.Write(t, filepath.Join(home, "skills"), join(sets...))
	return open(t, library.Location{Dir: filepath.Join(home, "skills"), Home: home, InHome: true})
}

func open(t *testing.T, at library.Location) *fixture {
	t.Helper()
	r, err := repo.Open(repo.Options{Location: at, Settings: settings.Default()})
	if err != nil {
		t.Fatal(err)
	}
	return &fixture{T: t, Repo: r}
}

func (f *fixture) write(fn func(*repo.Tx) error) {
	f.Helper()
	if err := f.Write(f.Context(), repo.Normal, fn); err != nil {
		f.Fatal(err)
	}
}

// plan plans with a scripted model, or with none, and remembers what was judged.
func (f *fixture) plan(model llmtest.Model) (Plan, []llmtest.Request) {
	f.Helper()
	req := Request{Readers: f.readers}
	var server *llmtest.Server
	if model != nil {
		server = llmtest.New(f, model)
		req.Model = server.Client(f, f.env...)
	}
	var plan Plan
	f.write(func(tx *repo.Tx) error {
		review.Prune(tx)
		req.View, req.Draft, req.Withheld = tx.View, tx.Fork(), map[string]string{}
		for skill := range review.Busy(tx.Queue) {
			req.Withheld[skill] = "busy"
		}
		plan = Make(f.Context(), req)
		plan.Remember(tx)
		// With review on, any other reason is one that the proposal itself gives.
		policy := review.Policy{Library: tx.Library, Review: true}
		for i := range plan.Proposals {
			p := &plan.Proposals[i]
			built, err := tx.Build(p.Intent)
			if err != nil {
				return err
			}
			policy.Decide(p, tx.Tree, built.Tree)
			p.Why = strings.TrimPrefix(p.Why, "review is on")
			p.Await(built.Summary)
		}
		return nil
	})
	if server == nil {
		return plan, nil
	}
	return plan, server.Requests()
}

func (f *fixture) land(plan Plan) {
	f.Helper()
	f.write(func(tx *repo.Tx) error {
		for _, step := range plan.Proposals {
			built, err := tx.Build(step.Intent)
			if err != nil {
				return err
			}
			built.Actor = change.Curator
			if _, err := tx.Apply(built, 0); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fixture) propose(plan Plan) {
	f.Helper()
	f.write(func(tx *repo.Tx) error {
		for _, step := range plan.Proposals {
			if _, err := tx.Enqueue(change.Proposal{Actor: change.Curator, Intent: step.Intent}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fixture) read(file string) string {
	f.Helper()
	data, err := os.ReadFile(f.Abs(file))
	if err != nil {
		f.Fatal(err)
	}
	return string(data)
}

func (f *fixture) daysLater(days int) {
	f.Clock = func() time.Time { return time.Now().AddDate(0, 0, days) }
}

// expect compares a plan with lines such as "merge a b > c".
func (f *fixture) expect(plan Plan, want ...string) {
	f.Helper()
	var got []string
	for _, step := range plan.Proposals {
		line := string(step.Action) + " " + strings.Join(slices.Sorted(slices.Values(step.Skills)), " ")
		if step.Into != "" {
			line += " > " + step.Into
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		f.Fatalf("got steps %q, want %q\nlog: %+v\nleft alone: %v", got, want, plan.Log, plan.LeftAlone)
	}
}

type args = map[string]any

func merge(umbrella string, sources ...string) llmtest.Reply {
	return mergeWith(args{}, umbrella, sources...)
}

func mergeWith(extra args, umbrella string, sources ...string) llmtest.Reply {
	call := args{"umbrella": umbrella, "sources": sources, "description": "PostgreSQL backup and restore", "overview": "Pick one.", "reason": "One job."}
	maps.Copy(call, extra)
	return llmtest.Call("skill_merge", call)
}

// editing reads the skills as one group, and gives these replies as their editor.
func editing(skills string, replies ...llmtest.Reply) llmtest.Model {
	return judgetest.Editing(llmtest.Script(replies...), strings.Fields(skills))
}

func ofRole(requests []llmtest.Request, role judge.Role) []llmtest.Request {
	return slices.DeleteFunc(slices.Clone(requests), func(req llmtest.Request) bool { return !judgetest.Is(req, role) })
}

// together puts the calls of several replies in one.
func together(replies ...llmtest.Reply) (all llmtest.Reply) {
	for _, reply := range replies {
		all.Calls = append(all.Calls, reply.Calls...)
	}
	return all
}
