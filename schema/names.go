package schema

import (
	"path"
	"strconv"

	"github.com/ratstack/ratstack/internal/naming"
)

// names gives each shape that is written once, and referred to elsewhere, a name of its own.
type names struct {
	everyStruct bool // Named structs get names too, and not only recursive types.

	recursive map[*shape]bool // Also holds, as false, those known not to be.
	of        map[*shape]string
	taken     map[string]*shape
	order     []*shape
}

func newNames(everyStruct bool, reserved []string) *names {
	n := &names{everyStruct: everyStruct, recursive: map[*shape]bool{}, of: map[*shape]string{}, taken: map[string]*shape{}}
	for _, name := range reserved {
		n.taken[name] = &shape{}
	}
	return n
}

// findRecursion marks one named type in each cycle that s reaches.
func (n *names) findRecursion(s *Schema, open map[*shape]bool) {
	if s == nil {
		return
	}
	if s.goType.Name() != "" && s.form != formNullable {
		if _, seen := n.recursive[s.shape]; seen {
			n.recursive[s.shape] = n.recursive[s.shape] || open[s.shape]
			return
		}
		n.recursive[s.shape], open[s.shape] = false, true
		defer delete(open, s.shape)
	}
	n.findRecursion(s.elem, open)
	for _, f := range s.fields {
		n.findRecursion(f.Schema, open)
	}
}

// nameOf returns the name to refer to s by, or "" if it is written in place.
func (n *names) nameOf(s *Schema) string {
	isNamedStruct := s.form == formStruct && s.goType.Name() != ""
	if !n.recursive[s.shape] && (!n.everyStruct || !isNamedStruct) {
		return ""
	}
	if n.of[s.shape] == "" {
		name := n.freeName(s.shape)
		n.of[s.shape], n.taken[name], n.order = name, s.shape, append(n.order, s.shape)
	}
	return n.of[s.shape]
}

func (n *names) freeName(s *shape) string {
	name := naming.Identifier(naming.Type(s.goType))
	if rival := n.taken[name]; rival != nil && rival.goType != s.goType {
		name = naming.Identifier(path.Base(s.goType.PkgPath())) + name
	}
	if rival := n.taken[name]; rival != nil && rival.goType == s.goType {
		name += map[bool]string{false: "Input", true: "Output"}[s.output]
	}
	for base, i := name, 2; n.taken[name] != nil; i++ {
		name = base + strconv.Itoa(i)
	}
	return name
}

// each visits every named shape, those that the visits themselves name included.
func (n *names) each(visit func(name string, s *Schema)) {
	for done := 0; done < len(n.order); {
		next := n.order[done]
		visit(n.of[next], &Schema{shape: next})
		done++
	}
}
