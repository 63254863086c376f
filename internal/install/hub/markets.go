package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

type lobeAgent struct {
	Meta   struct{ Title, Description string }
	Config struct{ SystemRole string }
}

// fetchLobeHub makes a skill of an agent's system prompt.
func (c *Client) fetchLobeHub(ctx context.Context, b *Bundle) error {
	b.Name = strings.TrimPrefix(b.Source.ID, "lobehub/")
	var agent lobeAgent
	if err := c.visit().getJSON(ctx, c.base(lobeHubService)+"/"+url.PathEscape(b.Name)+".json", &agent); err != nil {
		return err
	}
	if agent.Config.SystemRole == "" {
		return hint.Errorf(refusedHint, "the agent has no instructions")
	}
	title := text.Line(cmp.Or(agent.Meta.Title, b.Name))
	description := text.Cut(text.Line(cmp.Or(agent.Meta.Description, title)), skillmd.MaxDescription)
	frontmatter, err := yaml.Marshal(struct{ Name, Description string }{b.Name, description})
	if err != nil {
		return err
	}
	data := fmt.Appendf(nil, "---\n%s---\n\n# %s\n\n%s\n", frontmatter, title, agent.Config.SystemRole)
	return b.add(File{Path: skillmd.FileName, Data: data})
}

func (c *Client) fetchBrowseSh(ctx context.Context, b *Bundle) error {
	v, slug := c.visit(), strings.TrimPrefix(b.Source.ID, "browse-sh/")
	var skill struct{ Name, SkillMdURL string }
	if err := v.getJSON(ctx, c.base(browseShService)+"/api/skills/"+escapePath(slug), &skill); err != nil {
		return err
	}
	if skill.SkillMdURL == "" {
		return hint.Errorf(refusedHint, "browse.sh gives no address for its %s", skillmd.FileName)
	}
	b.Name = cmp.Or(skill.Name, path.Base(slug))
	return v.getFile(ctx, b, skillmd.FileName, skill.SkillMdURL)
}
