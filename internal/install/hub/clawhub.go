package hub

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"strings"

	"curator/internal/hint"
	"curator/internal/text"
)

// clawHubID spells SLUG, OWNER/SLUG, @OWNER/SLUG or OWNER/skills/SLUG in one of the first two ways.
func clawHubID(id string) string {
	return strings.Replace(strings.TrimPrefix(id, "@"), "/skills/", "/", 1)
}

// clawHubSkill is what ClawHub says about a slug.
type clawHubSkill struct {
	LatestVersion struct{ Version string }
	Owner         struct{ Handle string }
	Moderation    struct{ IsSuspicious, IsMalwareBlocked bool }
}

// fetchClawHub records the publisher even if none was named: publishers share slugs, and an update must not cross over.
func (c *Client) fetchClawHub(ctx context.Context, b *Bundle) error {
	owner, slug := path.Split(clawHubID(b.Source.ID))
	owner = strings.TrimSuffix(owner, "/")
	v, api := c.visit(), c.base(clawHubService)+"/api/v1"
	address := func(route string, query url.Values) string {
		if owner != "" {
			// Some routes know the publisher by one name, and some by the other.
			query.Set("owner", owner)
			query.Set("ownerHandle", owner)
		}
		return api + route + "?" + query.Encode()
	}
	route := "/skills/" + url.PathEscape(slug)
	var skill clawHubSkill
	err := v.getJSON(ctx, address(route, url.Values{}), &skill)
	if errors.Is(err, errConflict) {
		return hint.Run("name one as clawhub/OWNER/"+slug+"; see them with:", "search", slug).Errorf(
			"several publishers have a skill of that name")
	}
	if err != nil {
		return err
	}
	if err := skill.check(owner); err != nil {
		return err
	}
	owner = cmp.Or(skill.Owner.Handle, owner)
	b.Name, b.Source.ID, b.Flagged = slug, path.Join(owner, slug), skill.Moderation.IsSuspicious
	b.Revision, b.Pinned = cmp.Or(b.Source.Ref, skill.LatestVersion.Version), b.Source.Ref != ""
	if b.Revision == "" {
		return hint.Errorf("name one with --ref VERSION", "ClawHub lists no latest version")
	}
	data, _, err := v.get(ctx, address("/download", url.Values{"slug": {slug}, "version": {b.Revision}}), maxSkillSize)
	if err == nil {
		return b.addArchive(ctx, data)
	}
	if !errors.Is(err, errNotFound) {
		return err
	}
	type file struct{ Path string }
	var reply struct{ Version struct{ Files []file } }
	if err := v.getJSON(ctx, address(route+"/versions/"+url.PathEscape(b.Revision), url.Values{}), &reply); err != nil {
		return err
	}
	for _, f := range reply.Version.Files {
		from := address(route+"/file", url.Values{"path": {f.Path}, "version": {b.Revision}})
		if err := v.getFile(ctx, b, f.Path, from); err != nil {
			return err
		}
	}
	return nil
}

// check does not count on the service to have heeded the publisher that was asked for.
func (s clawHubSkill) check(owner string) error {
	switch {
	case owner != "" && !strings.EqualFold(s.Owner.Handle, owner):
		return hint.Run("check the publisher's name with:", "search", "WORDS").Errorf(
			"ClawHub answered with the skill of %s, not of %s",
			cmp.Or(text.Line(s.Owner.Handle), "an unnamed publisher"), owner)
	case s.Moderation.IsMalwareBlocked:
		return hint.Errorf("it was not taken", "ClawHub has blocked it as malware")
	}
	return nil
}
