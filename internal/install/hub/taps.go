package hub

import (
	"cmp"
	"path"
	"strings"

	"curator/internal/hermes"
	"curator/internal/hint"
)

// Tap is a folder of a git repository that searches look in. It grants no trust.
type Tap hermes.Tap

// DefaultTaps are searched for everyone, as in Hermes.
func DefaultTaps() []Tap {
	return []Tap{
		{Repo: "anthropics/skills", Path: "skills/"},
		{Repo: "openai/skills", Path: "skills/"},
		{Repo: "huggingface/skills", Path: "skills/"},
		{Repo: "NVIDIA/skills", Path: "skills/"},
		{Repo: "garrytan/gstack"},
	}
}

// ParseTap reads owner/repo, owner/repo/folder or a git URL. With no folder it means skills/, as in Hermes.
func ParseTap(typed string) (Tap, error) {
	source, err := parseIdentifier(typed)
	if strings.Contains(typed, ":") {
		source, err = parseURL(typed)
	}
	if err != nil || source.Kind != GitHub && source.Kind != Git {
		return Tap{}, hint.Errorf("give owner/repo, owner/repo/folder or a git URL",
			"%q is not a repository", withoutPassword(typed))
	}
	repository, dir, _ := strings.Cut(withoutPassword(source.ID), "#")
	if parts := strings.SplitN(source.ID, "/", 3); source.Kind == GitHub && len(parts) == 3 {
		repository, dir = parts[0]+"/"+parts[1], parts[2]
	}
	return Tap{Repo: repository, Path: cmp.Or(dir, "skills") + "/"}, nil
}

func (t Tap) source() Source {
	if strings.Contains(t.Repo, ":") {
		return parseGit(t.Repo + "#" + t.Path)
	}
	return Source{Kind: GitHub, ID: path.Join(t.Repo, t.Path)}
}

func (t Tap) String() string { return t.source().String() }
