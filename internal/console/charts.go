package console

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// Charts are SVG with their geometry in attributes, since the content policy allows no inline style.

const (
	// A category gets a tile if it is among the largest few, or holds this share of the library.
	minTiles  = 8
	tileShare = 0.02
	// mapAspect is the usual width of the category map over its height.
	mapAspect = 4.0
)

// tile is a category on the map, placed in percent.
type tile struct {
	facet
	X, Y, W, H float64
	Shade      int
}

// treemap lays out categories, largest first, so that area shows size and tiles stay near square.
// The smallest share a tile with no link.
func treemap(categories []facet) []tile {
	total := 0
	for _, f := range categories {
		total += f.Count
	}
	var tiles []tile
	for i, f := range categories {
		if i < minTiles || float64(f.Count) >= tileShare*float64(total) {
			tiles = append(tiles, tile{facet: f})
		}
	}
	if rest := categories[len(tiles):]; len(rest) > 0 {
		others := tile{facet: facet{Label: fmt.Sprintf("%d more", len(rest))}}
		for _, f := range rest {
			others.Count += f.Count
		}
		tiles = append(tiles, others)
	}
	for i := range tiles {
		tiles[i].Shade = i % 6
	}
	place(tiles, 0, 0, 100, 100)
	return tiles
}

// place halves the tiles by weight, and cuts the space across its longer side.
func place(tiles []tile, x, y, w, h float64) {
	if len(tiles) <= 1 {
		for i := range tiles {
			tiles[i].X, tiles[i].Y, tiles[i].W, tiles[i].H = rounded(x), rounded(y), rounded(w), rounded(h)
		}
		return
	}
	weight := func(t tile) float64 { return float64(max(t.Count, 1)) }
	var total float64
	for _, t := range tiles {
		total += weight(t)
	}
	cut, left := 1, weight(tiles[0])
	for ; cut < len(tiles)-1 && left+weight(tiles[cut])/2 < total/2; cut++ {
		left += weight(tiles[cut])
	}
	// Labels run across, so a tile is better wide than tall.
	if share := left / total; w*mapAspect > 2*h {
		place(tiles[:cut], x, y, w*share, h)
		place(tiles[cut:], x+w*share, y, w*(1-share), h)
	} else {
		place(tiles[:cut], x, y, w, h*share)
		place(tiles[cut:], x, y+h*share, w, h*(1-share))
	}
}

func rounded(v float64) float64 { return math.Round(v*100) / 100 }

// point is the size of the library at a time.
type point struct {
	Time   time.Time `json:"time"`
	Skills int       `json:"skills"`
}

// sizeChart is a step line in a box of 100 by 100.
type sizeChart struct {
	Points []point `json:"points"`
	Peak   int     `json:"peak"`
	Line   string  `json:"-"`
}

func newSizeChart(points []point) sizeChart {
	chart := sizeChart{Points: points}
	if len(points) < 2 {
		return chart
	}
	for _, p := range points {
		chart.Peak = max(chart.Peak, p.Skills)
	}
	start, span := points[0].Time, max(points[len(points)-1].Time.Sub(points[0].Time), time.Second)
	height := func(p point) float64 { return 100 - 96*float64(p.Skills)/float64(max(chart.Peak, 1)) }
	var line strings.Builder
	fmt.Fprintf(&line, "M0 %.1f", height(points[0]))
	for _, p := range points[1:] {
		// The last twentieth is left for the present, so that a change of a moment ago can be seen.
		fmt.Fprintf(&line, "H%.1fV%.1f", 95*float64(p.Time.Sub(start))/float64(span), height(p))
	}
	chart.Line = line.String() + "H100"
	return chart
}

// bar is a day's tokens in a box of 100 by 100, output stacked on input.
type bar struct {
	Date   string `json:"date"`
	Label  string `json:"-"`
	Input  int    `json:"input"`
	Output int    `json:"output"`

	X, W, InputY, InputH, OutputY, OutputH float64 `json:"-"`
}

type tokenChart struct {
	Days []bar `json:"days"`
	Peak int   `json:"peak"`
}

// newTokenChart shows the 30 days up to the latest session.
func newTokenChart(a *activity) tokenChart {
	const days = 30
	var chart tokenChart
	if len(a.sessions) == 0 {
		return chart
	}
	for i := range days {
		day := a.sessions[0].Started.Local().AddDate(0, 0, i+1-days)
		date := day.Format(time.DateOnly)
		tokens := a.dailyTokens[date]
		chart.Days = append(chart.Days, bar{
			Date: date, Label: day.Format("2 Jan"), Input: tokens.Input, Output: tokens.Output,
			X: rounded(float64(i) * 100 / days), W: 2.5,
		})
		chart.Peak = max(chart.Peak, tokens.Input+tokens.Output)
	}
	scale := 96 / float64(max(chart.Peak, 1))
	for i := range chart.Days {
		b := &chart.Days[i]
		b.InputH, b.OutputH = rounded(scale*float64(max(b.Input, 0))), rounded(scale*float64(max(b.Output, 0)))
		b.InputY, b.OutputY = rounded(100-b.InputH), rounded(100-b.InputH-b.OutputH)
	}
	return chart
}
