package hermes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Job is a cron job. Fields that can hold chat ids or private URLs are left out.
type Job struct {
	ID, Name, Prompt, Script, Workdir string
	// Skills are names or paths, as the job spells them.
	Skills  []string
	Enabled bool
	// State is scheduled, paused, completed or error.
	State    string
	Schedule Schedule

	NextRun, LastRun time.Time
	LastError        string
	// DeliveryError says why the last run's result did not reach its chat.
	DeliveryError string
}

// Schedule says when a job runs.
type Schedule struct {
	// Kind is once (at RunAt), interval (every Minutes) or cron (by Expr).
	Kind, Expr, Display string
	Minutes             float64
	RunAt               time.Time
}

// ReadJobs reads a home's cron jobs. A missing file has none.
func ReadJobs(home string) ([]Job, error) {
	const fix = "repair the JSON: curator needs it to leave the skills that cron jobs use alone"
	path := filepath.Join(home, "cron", "jobs.json")
	content, found, err := readText(path, fix)
	if err != nil || !found {
		return nil, err
	}
	jobs, err := parseJobs(content)
	if err != nil {
		return nil, &DamagedError{path, err, fix}
	}
	return jobs, nil
}

func parseJobs(content string) ([]Job, error) {
	var file struct {
		Jobs storedJobs `json:"jobs"`
	}
	var into any = &file
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		into = &file.Jobs
	}
	if err := decodeJSON(escapeControls(content), into); err != nil {
		return nil, err
	}
	var keys fields
	if file.Jobs == nil && json.Unmarshal([]byte(content), &keys) == nil {
		delete(keys, "updated_at")
		if _, listed := keys["jobs"]; !listed && len(keys) > 0 {
			return nil, errors.New(`it has no "jobs" list`)
		}
	}
	jobs := make([]Job, len(file.Jobs))
	for i, stored := range file.Jobs {
		jobs[i] = stored.typed()
	}
	return jobs, nil
}

// escapeControls makes valid JSON of raw control characters in strings, which Hermes accepts.
func escapeControls(content string) string {
	var out strings.Builder
	inString, escaped := false, false
	for _, r := range content {
		if inString && r < ' ' {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
		inString = inString != (r == '"' && !escaped)
		escaped = r == '\\' && !escaped
	}
	return out.String()
}

// storedJobs is a list, or in newer versions also an object keyed by id, where Hermes skips what is no job.
type storedJobs []storedJob

func (s *storedJobs) UnmarshalJSON(data []byte) error {
	var byID map[string]json.RawMessage
	if json.Unmarshal(data, &byID) != nil || byID == nil {
		return json.Unmarshal(data, (*[]storedJob)(s))
	}
	*s = storedJobs{}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if byID[id][0] != '{' {
			continue
		}
		var job storedJob
		if err := json.Unmarshal(byID[id], &job); err != nil {
			return err
		}
		job.ID = cmp.Or(job.ID, loose(id))
		*s = append(*s, job)
	}
	if len(*s) == 0 && len(byID) > 0 {
		return errors.New(`none of its "jobs" is a job`)
	}
	return nil
}

type storedJob struct {
	ID, Name, Prompt, Script, Workdir, State loose
	Skills, Skill                            names
	Enabled                                  loose
	Schedule, Deliver, Origin                json.RawMessage

	ScheduleDisplay loose `json:"schedule_display"`
	NextRunAt       loose `json:"next_run_at"`
	LastRunAt       loose `json:"last_run_at"`
	LastError       loose `json:"last_error"`
	DeliveryError   loose `json:"last_delivery_error"`
}

func (s storedJob) typed() Job {
	var schedule struct {
		Kind, Expr, Display, Minutes loose
		RunAt                        loose `json:"run_at"`
	}
	if json.Unmarshal(s.Schedule, &schedule) != nil {
		_ = json.Unmarshal(s.Schedule, &schedule.Display)
	}
	job := Job{
		ID: string(s.ID), Name: string(s.Name), Prompt: string(s.Prompt),
		Script: string(s.Script), Workdir: string(s.Workdir), State: string(s.State),
		Enabled: s.Enabled == "" || s.Enabled.isTrue(),
		Schedule: Schedule{
			Kind: string(schedule.Kind), Expr: string(schedule.Expr),
			Display: string(cmp.Or(s.ScheduleDisplay, schedule.Display)),
			Minutes: schedule.Minutes.number(), RunAt: schedule.RunAt.time(),
		},
		NextRun: s.NextRunAt.time(), LastRun: s.LastRunAt.time(),
		LastError: string(s.LastError), DeliveryError: s.deliveryError(),
	}
	for _, name := range slices.Concat(s.Skills, s.Skill) {
		if name != "" && !slices.Contains(job.Skills, name) {
			job.Skills = append(job.Skills, name)
		}
	}
	return job
}

// chatTarget is "platform:chat", in a job's targets or in Hermes's words about one.
var chatTarget = regexp.MustCompile(`(?:[",=]|delivery to) ?\w+:([^\s",]+)`)

// deliveryError leaves out the ids of chats, which Hermes and the platforms quote.
func (s storedJob) deliveryError() string {
	var origin struct {
		Chat loose `json:"chat_id"`
	}
	_ = json.Unmarshal(s.Origin, &origin) // anything but an object names no chat
	chats := []string{string(origin.Chat)}
	for _, match := range chatTarget.FindAllStringSubmatch(string(s.Deliver)+" "+string(s.DeliveryError), -1) {
		// A thread's id can follow the chat's.
		chat, _, _ := strings.Cut(match[1], ":")
		chats = append(chats, match[1], chat)
	}
	slices.SortFunc(chats, func(a, b string) int { return len(b) - len(a) })
	message := string(s.DeliveryError)
	for _, chat := range chats {
		if chat != "" {
			message = strings.ReplaceAll(message, chat, "[chat]")
		}
	}
	return message
}

// names is a list of strings, or one string that may hold commas.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	var items []loose
	if json.Unmarshal(data, &items) != nil {
		var one string
		if err := json.Unmarshal(data, &one); err != nil {
			return fmt.Errorf("a job's skills are %.40s, not a list of names", data)
		}
		for item := range strings.SplitSeq(one, ",") {
			items = append(items, loose(item))
		}
	}
	for _, item := range items {
		*n = append(*n, strings.TrimSpace(string(item)))
	}
	return nil
}
