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

// amend returns a copy of a skill's job to add an edit to, and the job that the copy will replace.
func (d *desk) amend(name string) (j, earlier *job, err error) {
	skill, earlier, err := d.claim(name, library.AgainstRunEdit)
	switch {
	case err != nil:
		return nil, nil, err
	case earlier == nil:
		return &job{Intent: change.Intent{Action: change.Edit, Skills: []string{skill}, Reason: "Edited by the model while it consolidated."}}, nil, nil
	case earlier.Action == change.Archive:
		return nil, nil, fmt.Errorf("%s is already archived", skill)
	}
	return new(*earlier), earlier, nil
}

// Patch implements [judge.Desk].
func (d *desk) Patch(name, file, old, replacement string) (string, error) {
	j, earlier, err := d.amend(name)
	if err != nil {
		return "", err
	}
	file = cmp.Or(file, skillmd.FileName)
	if err := checkWritable(file); err != nil {
		return "", err
	}
	content := d.read(j, file)
	if skillmd.Newline([]byte(content)) == "\r\n" && !strings.Contains(old, "\r") {
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	switch count := strings.Count(content, old); {
	case count == 1:
		err = d.write(j, file, strings.Replace(content, old, replacement, 1))
	case count == 0 && file == skillmd.FileName && strings.Count(j.Overview, old) == 1:
		j.Overview = strings.Replace(j.Overview, old, replacement, 1)
	case count == 0 && file == skillmd.FileName && j.Action == change.Merge:
		err = errors.New("old_string is not in the text that you may patch; to change the description or the overview, call skill_merge again")
	default:
		err = fmt.Errorf("old_string must occur once in %s, and occurs %d times", file, count)
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Patched %s/%s.", j.target(), file), d.accept(j, earlier)
}

// WriteFile implements [judge.Desk].
func (d *desk) WriteFile(name, file, content string) (string, error) {
	j, earlier, err := d.amend(name)
	if err != nil {
		return "", err
	}
	if err := checkWritable(file); err != nil {
		return "", err
	}
	at := j.target() + "/" + file
	if file == skillmd.FileName || d.tree.File(at).Exists() || earlier != nil && earlier.result.File(at).Exists() && d.read(j, file) == "" {
		return "", fmt.Errorf("%s exists: patch it", at)
	}
	if d.isNew(j.target()) && len(j.Writes) == 0 {
		// Writes come before the merge, and would make a folder that is no skill.
		for _, name := range skillmd.FieldFiles {
			write := change.Write{Path: j.target() + "/" + name, Data: earlier.result.Read(j.target() + "/" + name)}
			if name == skillmd.FileName {
				write.Data = skillmd.WithBody(write.Data, "# "+path.Base(j.target())+"\n")
			}
			if len(write.Data) > 0 {
				j.Writes = append(j.Writes, write)
			}
		}
	}
	if err := d.write(j, file, content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %s.", at), d.accept(j, earlier)
}

func checkWritable(file string) error {
	folder, rest, _ := strings.Cut(file, "/")
	isSupport := slices.Contains([]string{"references", "templates", "scripts", "assets"}, folder) && rest != ""
	if file == skillmd.FileName || isSupport && gitstore.ValidPath(file) && !strings.Contains(file, "/.") && path.Base(file) != skillmd.FileName {
		return nil
	}
	return fmt.Errorf("%q is not allowed: give a plain path under references/, templates/, scripts/ or assets/", file)
}

// read returns a text file of the job's target as the job has left it, or "".
func (d *desk) read(j *job, file string) string {
	at := j.target() + "/" + file
	if i := slices.IndexFunc(j.Writes, func(w change.Write) bool { return w.Path == at }); i >= 0 {
		return string(j.Writes[i].Data)
	}
	if data := d.tree.Read(at); d.tree.File(at).IsRegular() && !text.IsBinary(data) {
		return string(data)
	}
	return ""
}

// write sets a file of the job's target, within the limits that Hermes puts on an agent.
func (d *desk) write(j *job, file, content string) error {
	if file == skillmd.FileName {
		if err := d.checkSkillFile(j.target(), content); err != nil {
			return err
		}
	} else if content == "" || len(content) > maxSupportFile {
		return errors.New("a file must hold some text, and at most 1 MiB")
	}
	at := j.target() + "/" + file
	j.Writes = slices.DeleteFunc(slices.Clone(j.Writes), func(w change.Write) bool { return w.Path == at })
	j.Writes = append(j.Writes, change.Write{Path: at, Data: []byte(content)})
	return nil
}

func (d *desk) checkSkillFile(skill, content string) error {
	doc := skillmd.Parse([]byte(content))
	was, existed := d.docs[skill]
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
	case doc.Description == "" || utf8.RuneCountInString(doc.Description) > skillmd.MaxDescription || strings.TrimSpace(doc.Body) == "":
		return fmt.Errorf("SKILL.md needs a body, and a description of at most %d characters", skillmd.MaxDescription)
	}
	return nil
}
