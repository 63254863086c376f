package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hermes/stores/sample"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/text"
	"curator/repo"
)

// season acts out some months in a home, through the same code as real commands. It keeps the first failure.
type season struct {
	ctx      context.Context
	home     string
	now, at  time.Time
	repo     *repo.Repo
	sessions []sample.Session
	err      error
}

// WriteSeason makes a home like [Write]'s, with a past: conversations, commits, a run, a proposal, tasks and jobs.
func WriteSeason(ctx context.Context, home string, now time.Time) error {
	if err := Write(home, now); err != nil {
		return err
	}
	s := &season{ctx: ctx, home: home, now: now}
	s.repo, s.err = repo.Open(repo.Options{
		Location: library.Location{Home: home, Dir: filepath.Join(home, "skills"), InHome: true},
		Settings: settings.Default(), Clock: func() time.Time { return s.at },
		Getenv: func(name string) string { return map[string]string{"HOME": filepath.Dir(home)}[name] },
	})
	if s.err != nil {
		return s.err
	}
	then := now.AddDate(0, 0, -120)
	s.check(filepath.WalkDir(home, func(file string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Chtimes(file, then, then))
	}))
	s.story()
	s.routine()
	return cmp.Or(s.err, sample.WriteSessions(home, s.sessions...))
}

func (s *season) check(err error) { s.err = cmp.Or(s.err, err) }

// daysAgo sets the clock, to an hour that varies with the day.
func (s *season) daysAgo(days int) {
	s.at = s.now.AddDate(0, 0, -days).Add(-time.Duration(25+days*47%400) * time.Minute).Truncate(time.Second)
}

func (s *season) write(file, content string) {
	target := filepath.Join(s.home, filepath.FromSlash(file))
	s.check(os.MkdirAll(filepath.Dir(target), 0o755))
	s.check(os.WriteFile(target, []byte(content), 0o644))
	s.check(os.Chtimes(target, s.at, s.at))
}

func (s *season) replace(file, old, replacement string) {
	content, err := os.ReadFile(filepath.Join(s.home, filepath.FromSlash(file)))
	s.check(err)
	s.write(file, strings.Replace(string(content), old, replacement, 1))
}

// talk records a conversation that ends now, and returns its id.
func (s *season) talk(source, title string, turns ...sample.Turn) string {
	start := s.at.Add(-time.Duration(2*len(turns)) * time.Second)
	id := fmt.Sprintf("%s_%06x", start.Format("20060102_150405"), len(s.sessions)*0x2f3a71%0x1000000)
	s.sessions = append(s.sessions, sample.Session{ID: id, Source: source, Title: title, Start: start, Turns: turns})
	return id
}

// commit saves what is on disk, as the agent's hook does after a tool call.
func (s *season) commit(session string) {
	s.check(s.repo.Write(s.ctx, repo.Manual, func(tx *repo.Tx) error {
		tx.Record(change.Header{Action: change.Edit, Actor: change.Agent, Session: session, Tool: "skill_manage"},
			tx.Edits())
		return nil
	}))
}

// lesson is a skill that the agent saves at the end of a conversation.
type lesson struct {
	daysAgo, uses                int
	path, tag, description, body string
	title, request               string
}

func (s *season) learn(l lesson) {
	s.daysAgo(l.daysAgo)
	name := path.Base(l.path)
	content := fmt.Sprintf("---\nname: %s\ndescription: %s\nversion: 1.0.0\nmetadata:\n  hermes:\n    tags: [%s]\n---\n\n%s\n", name, l.description, l.tag, l.body)
	s.write("skills/"+l.path+"/SKILL.md", content)
	s.editRecord(name, func(r *record) {
		r.CreatedBy, r.CreatedAt = "agent", hermes.FormatTime(s.at)
		r.LastUsed = hermes.FormatTime(s.now.AddDate(0, 0, -40/l.uses-1))
		r.UseCount, r.ViewCount = l.uses, l.uses+l.uses/4
	})
	s.commit(s.talk("telegram", l.title, sample.User(l.request),
		sample.Call("skill_manage", sample.OK, "action", "create", "name", name,
			"category", path.Dir(l.path), "content", content),
		sample.Agent("Done. I saved the steps as `"+name+"`, so you won't have to explain them again.")))
}

func (s *season) editRecord(name string, edit func(*record)) {
	file, records := s.repo.Abs(hermes.UsageFile), map[string]record{}
	data, err := os.ReadFile(file)
	s.check(cmp.Or(err, json.Unmarshal(data, &records)))
	r := records[name]
	edit(&r)
	records[name] = r
	s.check(os.WriteFile(file, []byte(text.JSON(records, "")), 0o600))
}

// patch edits a skill's text, and returns the call that did it.
func (s *season) patch(skill, old, replacement string) sample.Turn {
	s.replace("skills/"+skill+"/SKILL.md", old, replacement)
	s.editRecord(path.Base(skill), func(r *record) {
		r.PatchCount, r.LastUsed = r.PatchCount+1, hermes.FormatTime(s.at)
	})
	return sample.Call("skill_manage", sample.OK, "action", "patch", "name", path.Base(skill),
		"old_string", old, "new_string", replacement)
}

func view(skill string) sample.Turn { return sample.Call("skill_view", sample.OK, "name", skill) }

func shell(command, output string) sample.Turn {
	return sample.Call("terminal", fmt.Sprintf(`{"output": %q}`, output), "command", command)
}

func remember(target, content string) sample.Turn {
	return sample.Call("memory", sample.OK, "action", "add", "target", target, "content", content)
}
