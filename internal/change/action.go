package change

// Action is what a change does, as its commit's trailer spells it.
type Action string

// Kind is what an action means. Code that treats several actions alike asks this, and lists none.
type Kind struct {
	// Verb reports the change before the names of its skills. Without one, the subject reports it.
	Verb string
	// Begins: the change starts the history. It edits nothing, and cannot be undone.
	Begins bool
	// RecordsEdits: it commits what was written outside curator, so nobody checked what it deletes.
	RecordsEdits bool
	// Archives: its skills go to the archive.
	Archives bool
	// Merges: its skills are copied into an umbrella first.
	Merges bool
	// KeepsInstalled: it may not take out a skill that has a source.
	KeepsInstalled bool
	// GoesBack: it returns to an earlier state, so a skill that appears is not new, and one that goes is in history.
	GoesBack bool
	// Arrives: it passes on changes that were made, and checked, on another machine.
	Arrives bool
	// OnlyMarks: it changes no file of a skill.
	OnlyMarks bool
	// EndsMarks: it may end a pin or a lock, if a person makes it.
	EndsMarks bool
}

// The actions. A commit that curator did not make is a [Commit], or a [Revert] if git says so.
var (
	Init          = define("init", Kind{Begins: true})
	Snapshot      = define("snapshot", Kind{RecordsEdits: true})
	Commit        = define("commit", Kind{RecordsEdits: true})
	Edit          = define("edit", Kind{Verb: "Edited", RecordsEdits: true})
	Archive       = define("archive", Kind{Verb: "Archived", Archives: true, KeepsInstalled: true})
	Merge         = define("merge", Kind{Verb: "Merged", Archives: true, KeepsInstalled: true, Merges: true})
	Restore       = define("restore", Kind{Verb: "Restored", GoesBack: true})
	Revert        = define("revert", Kind{GoesBack: true, EndsMarks: true})
	Rollback      = define("rollback", Kind{GoesBack: true})
	Pin           = define("pin", Kind{Verb: "Pinned", OnlyMarks: true})
	Unpin         = define("unpin", Kind{Verb: "Unpinned", OnlyMarks: true, EndsMarks: true})
	Lock          = define("lock", Kind{Verb: "Locked", OnlyMarks: true})
	Unlock        = define("unlock", Kind{Verb: "Unlocked", OnlyMarks: true, EndsMarks: true})
	Adopt         = define("adopt", Kind{Verb: "Adopted", OnlyMarks: true})
	Install       = define("install", Kind{})
	Update        = define("update", Kind{})
	Uninstall     = define("uninstall", Kind{Verb: "Uninstalled", Archives: true})
	AcceptFinding = define("accept-finding", Kind{})
	Acknowledge   = define("acknowledge", Kind{}) // an empty commit that takes skills as they are: edited, or gone
	Sync          = define("sync", Kind{Arrives: true, EndsMarks: true})
	Checkout      = define("checkout", Kind{Arrives: true, GoesBack: true}) // what a project's own git has brought
)

var kinds = map[Action]Kind{}

func define(action Action, kind Kind) Action {
	kinds[action] = kind
	return action
}

// Kind returns what the action means. One from a later release has the zero kind, which is allowed nothing special.
func (a Action) Kind() Kind { return kinds[a] }
