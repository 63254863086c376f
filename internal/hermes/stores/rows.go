package stores

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"curator/internal/hermes"
)

// database is a read transaction.
type database struct {
	ctx context.Context
	tx  *sql.Tx
}

// columns returns those of the space-separated wanted columns that a table has, ready for a SELECT.
// Hermes adds columns over time. It returns "" if there is no such table.
func (db database) columns(table, wanted string) (string, error) {
	present := map[string]bool{}
	err := db.each(func(r row) { present[r.text("name")] = true }, "SELECT name FROM pragma_table_info(?)", table)
	var found []string
	for name := range strings.FieldsSeq(wanted) {
		if present[name] {
			found = append(found, name)
		}
	}
	return strings.Join(found, ", "), err
}

// table visits the wanted columns of a table's rows. A missing table has no rows.
func (db database) table(name, wanted, clauses string, visit func(row), args ...any) error {
	columns, err := db.columns(name, wanted)
	if err != nil || columns == "" {
		return err
	}
	return db.each(visit, "SELECT "+columns+" FROM "+name+" "+clauses, args...)
}

func (db database) each(visit func(row), query string, args ...any) error {
	rows, err := db.tx.QueryContext(db.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	current, targets := row{}, make([]any, len(names))
	for i := range targets {
		targets[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, name := range names {
			current[name] = *targets[i].(*any)
		}
		visit(current)
	}
	return rows.Err()
}

// row reads columns whatever their type, as SQLite does not enforce one. A missing column is NULL.
type row map[string]any

func (r row) text(column string) string {
	switch value := r[column].(type) {
	case nil:
		return ""
	case string:
		return value
	case []byte:
		return string(value)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	default:
		return fmt.Sprint(value)
	}
}

func (r row) float(column string) float64 {
	var number float64
	switch value := r[column].(type) {
	case int64:
		number = float64(value)
	case float64:
		number = value
	case string:
		number, _ = strconv.ParseFloat(value, 64)
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0
	}
	return number
}

func (r row) int(column string) int { return int(r.float(column)) }

func (r row) time(column string) time.Time {
	const year5000 = 95617584000
	seconds := r.float(column)
	if seconds > year5000 {
		seconds /= 1000
	}
	switch {
	case seconds > year5000 || seconds < 0:
		return time.Time{}
	case seconds > 0:
		return time.UnixMicro(int64(seconds * 1e6)).UTC()
	}
	t, _ := hermes.ParseTime(r.text(column))
	return t
}
