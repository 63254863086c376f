package console

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes/stores"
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

	// The rest depends on the tab.
	File      shownFile   `json:"file,omitzero"`
	Revisions []changeRow `json:"revisions,omitempty"`
	Baseline  *baseline   `json:"baseline,omitempty"`
	Calls     []skillUse  `json:"calls,omitempty"`
	Pager     pager       `json:"pager,omitzero"`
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
	shelf, a := need(r, &r.shelf), peek(r, &r.activity)
	c := shelf.find(strings.TrimSuffix(r.http.PathValue("path"), "/"))
	if c == nil {
		return nil, notFound("The library has no such skill. If it once did, Changes shows where it went.")
	}
	revisions, calls := shelf.revisions(c), a.callsTo(c)
	p := skillPage{card: *peek(r, &r.drift).badged(c), Tab: r.query.Get("tab"), Related: shelf.links(first(c.related, 12))}
	r.relate(&p, shelf)
	folder, err := openSkill(r.Location, c.skill)
	if err == nil {
		defer folder.Close()
		p.Files, p.Withheld = folder.list()
	}
	switch p.Tab {
	case "history":
		var shown []*entry
		shown, p.Pager = paginate(r, revisions, rowsPerPage)
		p.Revisions = r.changeRows(shown)
		for i, e := range shown {
			p.Revisions[i].URL = e.urlFor(c)
			r.explain(&p.Revisions[i], c, e)
		}
	case "baseline":
		p.Baseline = r.baselineOf(c)
	case "sessions":
		var shown []*stores.SkillCall
		shown, p.Pager = paginate(r, calls, rowsPerPage)
		p.Calls = convert(shown, a.use)
	default:
		name := cmp.Or(r.query.Get("file"), skillmd.FileName)
		if name != skillmd.FileName && !slices.Contains(p.Files, name) {
			return nil, notFound("The skill has no such file, or it is one that the console does not serve.")
		}
		p.Tab, p.File = "text", (shownFile{Name: name, Note: fmt.Sprintf("Not shown: %v.", err)})
		if err == nil {
			p.File = r.showFile(c, folder, name)
		}
	}
	p.Tabs = tabs(c.URL, p.Tab, facet{Label: "Text"}, facet{Label: "History", Count: len(revisions)}, facet{Label: "Baseline"}, facet{Label: "Sessions", Count: len(calls)})
	return p, nil
}

// relate finds what else in the home has to do with the skill.
func (r *request) relate(p *skillPage, shelf *shelf) {
	names := func(skills []string) bool {
		return slices.ContainsFunc(skills, p.isCalled)
	}
	for _, j := range peek(r, &r.schedule).jobs {
		if names(j.stored.Skills) || j.Name == p.skill.CronJob {
			p.Jobs = append(p.Jobs, link{j.Name, j.URL})
		}
	}
	for _, t := range peek(r, &r.board).tasks {
		if len(p.Tasks) < 5 && names(t.Skills) {
			p.Tasks = append(p.Tasks, link{t.Title, t.URL})
		}
	}
	p.Proposals = r.changeRows(keep(shelf.proposals, func(e *entry) bool { return e.Into == p.Path || slices.Contains(e.Skills, p.Path) }))
	p.Absorbed, p.WentInto = shelf.links(p.absorbed), shelf.links(p.wentInto)
	if p.has("archived") {
		p.Restore = r.Command("restore", p.Path)
	}
}

func (c *card) isCalled(name string) bool {
	return name == c.Name || name == c.Path || name == c.home || name == path.Base(c.home)
}

// callsTo returns the calls that named a skill, newest first.
func (a *activity) callsTo(c *card) []*stores.SkillCall {
	calls := a.bySkill[c.Name]
	if folder := path.Base(c.home); folder != c.Name {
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
	return skillUse{call.Time, did, outcomeTag(call.Outcome), a.callLink(call.Call), snippetDiff(call.OldString, call.NewString)}
}

func (r *request) showFile(c *card, folder skillFolder, name string) shownFile {
	data, _, err := folder.read(name)
	if err != nil {
		return shownFile{Name: name, Note: fmt.Sprintf("Not shown: %v.", err)}
	}
	file := shownFile{Name: name, Text: secrets.MaskIn(name, text.Decode(data))}
	if text.IsBinary([]byte(file.Text)) {
		return shownFile{Name: name, Note: fmt.Sprintf("A binary file of %s bytes.", grouped(len(data)))}
	}
	why := r.query.Get("as") == "origins"
	file.Markdown = !why && strings.EqualFold(path.Ext(name), ".md")
	file.Layouts = []facet{{Label: "Read", URL: r.with("as", ""), Active: !why}, {Label: "Why does it say that?", URL: r.with("as", "origins"), Active: why}}
	if why {
		file.Passages = r.passages(c, name, file.Text)
	} else if file.Markdown {
		file.Text = skillmd.Parse([]byte(file.Text)).Body
	}
	if strings.TrimSpace(file.Text) == "" {
		file.Note = "There is no text in it."
	}
	return file
}
