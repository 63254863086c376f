// Package screen lets a person sort the waiting proposals on one terminal screen.
//
// It only gathers decisions. Nothing is written until the person confirms them and the screen has closed.
package screen

import (
	"context"
	"time"

	"github.com/gdamore/tcell/v3"
	"github.com/gdamore/tcell/v3/color"

	"curator/internal/change"
	"curator/internal/review"
)

// Options are what the screen shows.
type Options struct {
	Items []review.Item
	Now   time.Time
	// Show builds a proposal, with some of its conflicts settled.
	Show func(change.Proposal, ...change.Choice) (change.Landed, error)
	// Open starts with the first item's diff.
	Open bool
}

// Run returns the decisions that the person confirmed, which are none after Ctrl-C.
func Run(ctx context.Context, options Options) ([]review.Decision, error) {
	tcell.SetEncodingFallback(tcell.EncodingFallbackASCII)
	tty, err := tcell.NewStdIoTty()
	if err != nil {
		return nil, err
	}
	// Plain keys are all that it needs, and a terminal that ignores queries would hold it up.
	terminal, err := tcell.NewTerminfoScreenFromTty(tty, tcell.OptNegotiation(false))
	if err != nil {
		return nil, err
	}
	if err := terminal.Init(); err != nil {
		return nil, err
	}
	defer terminal.Fini()
	terminal.EnablePaste()
	b, isPasting := newBoard(options), false
	for !b.isDone {
		b.width, b.height = terminal.Size()
		draw(terminal, b.render())
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case event := <-terminal.EventQ():
			switch event := event.(type) {
			case nil:
				return nil, nil
			case *tcell.EventError:
				return nil, event
			case *tcell.EventResize:
				terminal.Sync()
			case *tcell.EventPaste:
				isPasting = event.Start()
			case *tcell.EventKey:
				if event.Key() == tcell.KeyCtrlC {
					return nil, context.Canceled
				}
				// Pasted text must not decide anything.
				if !isPasting || b.mode == filtering && event.Key() == tcell.KeyRune {
					b.press(keyOf(event))
				}
			}
		}
	}
	return b.confirmed, nil
}

func keyOf(event *tcell.EventKey) key {
	if event.Key() != tcell.KeyRune {
		return key{special: event.Key()}
	}
	if event.Modifiers()&(tcell.ModAlt|tcell.ModCtrl) != 0 {
		return key{}
	}
	return key{typed: event.Str()}
}

func draw(terminal tcell.Screen, f frame) {
	terminal.Clear()
	for y, line := range f.lines {
		style := tcell.StyleDefault.Reverse(y == f.cursor)
		switch line.Tone {
		case review.Strong:
			style = style.Bold(true)
		case review.Faint:
			style = style.Dim(true)
		case review.Bad:
			style = style.Foreground(color.Maroon)
		case review.Good:
			style = style.Foreground(color.Green)
		case review.Plain:
		}
		terminal.PutStrStyled(0, y, line.Text, style)
	}
	terminal.Show()
}
