package consolidate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// maxSupportFile is the largest support file that Hermes lets an agent write, in bytes.
const maxSupportFile = 1 << 20

func propose(action change.Action, skill, reason string) *change.Proposal {
	return &change.Proposal{Intent: change.Intent{Action: action, Skills: []string{skill}, Reason: reason}}
}

// amend returns a copy of a skill's proposal to add an edit of a file to, and the one that the copy will replace.
func (pl *planner) amend(name, file string) (p, earlier *change.Proposal, err error) {
	skill, earlier, err := pl.resolve(name, library.AgainstRunEdit)
	err = cmp.Or(err, checkWritable(file))
	switch {
	case err != nil:
		return nil, nil, err
	case earlier == nil:
		return propose(change.Edit, skill, "Edited by the model while it consolidated."), nil, nil
	case earlier.Action == change.Archive:
		return nil, nil, fmt.Errorf("%s is already archived", skill)
	}
	return new(*earlier), earlier, nil
}

func (pl *planner) patch(name, file, old, replacement string) (string, error) {
	file = cmp.Or(file, skillmd.FileName)
	p, earlier, err := pl.amend(name, file)
	if err != nil {
		return "", err
	}
	content := pl.read(p, file)
	if skillmd.Newline([]byte(content)) == "\r\n" && !strings.Contains(old, "\r") {
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	switch count := strings.Count(content, old); {
	case count == 1:
		err = pl.write(p, file, strings.Replace(content, old, replacement, 1))
	case count == 0 && file == skillmd.FileName && strings.Count(p.Overview, old) == 1:
		p.Overview = strings.Replace(p.Overview, old, replacement, 1)
	case count == 0 && file == skillmd.FileName && p.Action == change.Merge:
		err = errors.New("old_string is not in the text that you may patch; " +
			"to change the description or the overview, call skill_merge again")
	default:
		err = fmt.Errorf("old_string must occur once in %s, and occurs %d times", file, count)
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Patched %s/%s.", p.Target(), file), pl.accept(p, earlier)
}

func (pl *planner) writeFile(name, file, content string) (string, error) {
	p, earlier, err := pl.amend(name, file)
	if err != nil {
		return "", err
	}
	at := p.Target() + "/" + file
	tree := pl.treeOf(p.Target())
	isFromMerge := tree.File(at).Exists() && pl.read(p, file) == ""
	if file == skillmd.FileName || pl.tree.File(at).Exists() || isFromMerge {
		return "", fmt.Errorf("%s exists: patch it", at)
	}
	if pl.isNew(p.Target()) && len(p.Writes) == 0 {
		// Writes come before the merge, and would make a folder that is no skill.
		for _, name := range skillmd.FieldFiles {
			write := change.Write{Path: p.Target() + "/" + name, Data: tree.Read(p.Target() + "/" + name)}
			if name == skillmd.FileName {
				write.Data = skillmd.WithBody(write.Data, "# "+path.Base(p.Target())+"\n")
			}
			if len(write.Data) > 0 {
				p.Writes = append(p.Writes, write)
			}
		}
	}
	if err := pl.write(p, file, content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s.", at), pl.accept(p, earlier)
}

func checkWritable(file string) error {
	folder, rest, _ := strings.Cut(file, "/")
	isSupport := slices.Contains([]string{"references", "templates", "scripts", "assets"}, folder) && rest != ""
	isPlain := gitstore.ValidPath(file) && !strings.Contains(file, "/.") && path.Base(file) != skillmd.FileName
	if file == skillmd.FileName || isSupport && isPlain {
		return nil
	}
	return fmt.Errorf("%q is not allowed: give a plain path under references/, templates/, scripts/ or assets/", file)
}

// read returns a text file of the proposal's target as the proposal has left it, or "".
func (pl *planner) read(p *change.Proposal, file string) string {
	at := p.Target() + "/" + file
	if i := slices.IndexFunc(p.Writes, func(w change.Write) bool { return w.Path == at }); i >= 0 {
		return string(p.Writes[i].Data)
	}
	if data := pl.tree.Read(at); pl.tree.File(at).IsRegular() && !text.IsBinary(data) {
		return string(data)
	}
	return ""
}

// write sets a file of the proposal's target, within the limits that Hermes puts on an agent.
func (pl *planner) write(p *change.Proposal, file, content string) error {
	if file == skillmd.FileName {
		if err := pl.checkSkillFile(p.Target(), content); err != nil {
			return err
		}
	} else if content == "" || len(content) > maxSupportFile {
		return errors.New("a file must hold some text, and at most 1 MiB")
	}
	at := p.Target() + "/" + file
	p.Writes = slices.DeleteFunc(slices.Clone(p.Writes), func(w change.Write) bool { return w.Path == at })
	p.Writes = append(p.Writes, change.Write{Path: at, Data: []byte(content)})
	return nil
}

func (pl *planner) checkSkillFile(skill, content string) error {
	doc := skillmd.Parse([]byte(content))
	was, existed := pl.docs[skill]
	if !existed {
		was = skillmd.Doc{Name: path.Base(skill)}
	}
	switch {
	case utf8.RuneCountInString(content) > skillmd.MaxChars:
		return fmt.Errorf("SKILL.md may have at most %d characters", skillmd.MaxChars)
	case doc.Problem != nil && was.Problem == nil:
		return fmt.Errorf("the frontmatter would not be valid YAML: %w", doc.Problem)
	case doc.Name != was.Name:
		return fmt.Errorf("the frontmatter must say name: %s", cmp.Or(was.Name, "nothing, as now"))
	case doc.Description == "", strings.TrimSpace(doc.Body) == "",
		utf8.RuneCountInString(doc.Description) > skillmd.MaxDescription:
		return fmt.Errorf("SKILL.md needs a body, and a description of at most %d characters", skillmd.MaxDescription)
	}
	return nil
}

func (pl *planner) archive(name, reason string) (string, error) {
	if skill, _ := pl.find(name); pl.pending[skill] != nil && pl.pending[skill].Target() != skill {
		return fmt.Sprintf("%s is archived by its merge into %s.", skill, pl.pending[skill].Into), nil
	}
	skill, earlier, err := pl.resolve(name, library.AgainstRunRemoval)
	if err != nil {
		return "", err
	}
	if earlier != nil && earlier.Action != change.Archive {
		return "", fmt.Errorf("you have just changed %s, so it cannot be obsolete", skill)
	}
	const done = "Archiving %s is proposed; a person will decide. " +
		"If another skill replaces it, call skill_merge instead."
	return fmt.Sprintf(done, skill), pl.accept(propose(change.Archive, skill, reason))
}

func (pl *planner) create(name, content string) (string, error) {
	if _, err := pl.find(name); !errors.Is(err, errNoSkill) {
		return "", cmp.Or(err, fmt.Errorf("%s exists: patch it, or merge into it", name))
	}
	skill, err := pl.newPath(name, nil)
	if err != nil {
		return "", err
	}
	p := propose(change.Edit, skill, "")
	if err := pl.write(p, skillmd.FileName, content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Created %s. Now call skill_merge with it as the umbrella.", skill), pl.accept(p)
}
