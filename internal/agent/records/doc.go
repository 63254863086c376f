// Package records learns from each agent's own records which skills were used, and on which days there was a session.
//
// It only reads, and takes names, paths and times, never text. A damaged line is skipped. A source that is absent has
// no use; one that cannot be read gives an [UnreadableError], and nothing should be archived as idle while that lasts.
//
// # What the caller keeps
//
// A [State] is a cache: it knows how far each file was read. Any command may store [State.Encode] outside the
// repository, and it may be deleted at any time. Reading a record twice counts it once.
//
// A [Summary] must be kept durably, because agents delete old records. Commands that write store [State.Summary] as
// JSON, and never replace a stored one that they could not read. Every command joins the stored one to what it read:
//
//	state := records.Decode(cached)
//	err := state.Update(ctx, sources, now) // Or Refresh, where nothing is decided.
//	summary := state.Summary(kept)
//
// Reading commands so make no commit. Deleting the cache loses only the records that an agent deleted before any
// command that writes had seen them. A summary holds this machine's paths, so it does not belong in what is synced.
//
// # What counts
//
// Typing a skill's name, loading it by a tool, reading one of its files and running one of its scripts count, whether
// or not the call worked. Listing, searching, copying and writing its files do not. A path is noticed only if it
// contains "skill" or "SKILL": in a library that is neither so named nor reached through an agent's skills folder,
// SKILL.md is noticed and the other files are not.
package records
