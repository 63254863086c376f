package console

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes/stores"
	"curator/internal/history"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

type skillPage struct {
	card
	Tab      string   `json:"tab"`
	Tabs     []facet  `json:"tabs"`
	Files    []string `json:"files"`
	Withheld int      `json:"withheld"`

	Absorbed  []link      `json:"absorbed"`
	WentInto  []link      `json:"went_into"`
	Related   []link      `json:"related"`
	Jobs      []link      `json:"jobs"`
	Tasks     []link      `json:"tasks"`
	Proposals []changeRow `json:"proposals"`
	Restore   string      `json:"restore,omitempty"`

	// Gone says that only history has the skill, and UseUnknown that its counts of use say nothing.
	Gone       bool `json:"gone"`
	UseUnknown bool `json:"use_unknown"`

	// The rest depends on the tab. Unknown says that its source could not be read.
	Unknown   bool         `json:"unknown"`
	File      shownFile    `json:"file,omitzero"`
	Revisions []changeRow  `json:"revisions,omitempty"`
	Baseline  *baselineTab `json:"baseline,omitempty"`
	Calls     []skillUse   `json:"calls,omitempty"`
	Pager     pager        `json:"pager,omitzero"`
}

type shownFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Note says why there is no text.
	Note     string    `json:"note,omitempty"`
	Passages []passage `json:"passages,omitempty"`
	Markdown bool      `json:"-"`
	Layouts  []facet   `json:"-"`
}

type skillUse struct {
	Time    time.Time `json:"time,omitzero"`
	Did     string    `json:"did"`
	Tag     string    `json:"tag,omitempty"`
	Session link      `json:"session"`
	Lines   []line    `json:"lines,omitempty"`
}

func skillView(r *request) (any, error) {
	lib, a := read(r, &r.lib), readQuietly(r, &r.activity)
	asked := strings.TrimSuffix(r.http.PathValue("path"), "/")
	c := lib.find(asked)
	isGone, lastText := c == nil, shownFile{}
	if isGone {
		var err error
		if c, lastText, err = r.findGone(lib, asked); err != nil {
			return nil, err
		}
	}
	revisions, calls := lib.revisions(c), a.callsTo(c)
	p := skillPage{
		card: *readQuietly(r, &r.drift).badged(c), Tab: r.query.Get("tab"),
		Related: lib.links(first(c.related, 12)), Gone: isGone,
		UseUnknown: isGone || lib.view == nil || lib.view.Library.UseUnknown != nil || lib.view.Library.Damage != nil,
	}
	r.relate(&p, lib)
	folder, err := openSkill(r.Location, c.skill)
	if err == nil {
		defer folder.Close()
		p.Files, p.Withheld = folder.list()
	}
	switch p.Tab {
	case "history":
		p.Unknown = isDamaged(r, &r.lib)
		var shown []*entry
		shown, p.Pager = paginate(r, revisions, rowsPerPage)
		p.Revisions = r.changeRows(shown)
		explain := r.explainer(c)
		for i, e := range shown {
			p.Revisions[i].URL = e.urlFor(c)
			explain(&p.Revisions[i], e)
		}
	case "baseline":
		p.Baseline = r.baselineOf(lib, c)
	case "sessions":
		read(r, &r.activity)
		p.Unknown = isDamaged(r, &r.activity)
		var shown []*stores.SkillCall
		shown, p.Pager = paginate(r, calls, rowsPerPage)
		p.Calls = convert(shown, a.use)
	default:
		name := cmp.Or(r.query.Get("file"), skillmd.FileName)
		if name != skillmd.FileName && !slices.Contains(p.Files, name) {
			return nil, notFound("The skill has no such file, or it is one that the console does not serve.")
		}
		p.Tab, p.File = "text", (shownFile{Name: name, Note: fmt.Sprintf("Not shown: %v.", err)})
		if isGone {
			p.File = lastText
		} else if err == nil {
			p.File = r.showFile(c, folder, name)
		}
	}
	p.Tabs = tabs(c.URL, p.Tab, facet{Label: "Text"}, facet{Label: "History", Count: len(revisions)},
		facet{Label: "Baseline"}, facet{Label: "Sessions", Count: len(calls)})
	return p, nil
}

// relate finds what else in the home has to do with the skill.
func (r *request) relate(p *skillPage, lib *libraryState) {
	names := func(skills []string) bool {
		return slices.ContainsFunc(skills, p.isCalled)
	}
	for _, j := range readQuietly(r, &r.schedule).jobs {
		if names(j.stored.Skills) || j.Name == p.skill.CronJob {
			p.Jobs = append(p.Jobs, link{j.Name, j.URL})
		}
	}
	for _, t := range readQuietly(r, &r.board).tasks {
		if len(p.Tasks) < 5 && names(t.Skills) {
			p.Tasks = append(p.Tasks, link{t.Title, t.URL})
		}
	}
	p.Proposals = r.changeRows(keep(lib.proposals, func(e *entry) bool {
		return e.Into == p.Path || slices.Contains(e.Skills, p.Path)
	}))
	p.Absorbed = convert(convert(lib.merges.Into(p.livePath, p.has("archived") || p.Gone), history.Merge.Path), lib.linkAt)
	p.WentInto = lib.wentInto(&p.card)
	if p.has("archived") || p.Gone {
		p.Restore = r.Command("restore", p.Path)
	}
}

func (c *card) isCalled(name string) bool {
	return name == c.Name || name == c.Path || name == c.livePath || name == path.Base(c.livePath)
}

// callsTo returns the calls that named a skill, newest first.
func (a *activity) callsTo(c *card) []*stores.SkillCall {
	calls := a.bySkill[c.Name]
	if folder := path.Base(c.livePath); folder != c.Name {
		calls = slices.Concat(calls, a.bySkill[folder])
		slices.SortStableFunc(calls, func(x, y *stores.SkillCall) int { return y.Time.Compare(x.Time) })
	}
	return keep(calls, func(call *stores.SkillCall) bool { return c.isCalled(call.Name) })
}

func (a *activity) use(call *stores.SkillCall) skillUse {
	did := skillVerb(call.SkillOp) + " " + call.Name
	if call.Error != "" {
		did += ": " + excerpt(call.Error, 200)
	}
	return skillUse{
		call.Time, did, outcomeTag(call.Outcome), a.callLink(call.Call),
		snippetDiff(call.OldString, call.NewString),
	}
}

func (r *request) showFile(c *card, folder skillFolder, name string) shownFile {
	data, err := folder.read(name)
	if err != nil {
		return shownFile{Name: name, Note: fmt.Sprintf("Not shown: %v.", err)}
	}
	file := shownFile{Name: name, Text: secrets.MaskIn(name, text.Decode(data))}
	if text.IsBinary([]byte(file.Text)) {
		return shownFile{Name: name, Note: fmt.Sprintf("A binary file of %s bytes.", grouped(len(data)))}
	}
	why := r.query.Get("as") == "origins"
	file.Markdown = !why && strings.EqualFold(path.Ext(name), ".md")
	file.Layouts = []facet{
		{Label: "Read", URL: r.with("as", ""), Active: !why},
		{Label: "Why does it say that?", URL: r.with("as", "origins"), Active: why},
	}
	if why {
		file.Passages = r.passages(c, name, text.Decode(data), file.Text)
	} else if file.Markdown {
		file.Text = skillmd.Parse([]byte(file.Text)).Body
	}
	if strings.TrimSpace(file.Text) == "" {
		file.Note = "There is no text in it."
	}
	return file
}
