package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pkg/errors"
	"modernc.org/cc/v4"
)

const devicePointer = "CUdeviceptr"

// param decides a parameter's Go type and how it is passed.
func (b *builder) param(lib library, c *cc.Parameter) (p param, err error) {
	t := c.Type().Decay()
	if elem := pointee(t); elem != nil {
		onDevice := slices.Contains(lib.deviceParams, c.Name())
		switch {
		case elem.Typedef() != nil && slices.Contains(lib.deviceTypes, elem.Typedef().Name()),
			onDevice && elem.Kind() == cc.Void:
			return param{typ: devicePointer, passing: byInt64}, nil
		case onDevice && pointsTo(elem, cc.Void):
			return param{typ: "*" + devicePointer, passing: byPointer}, nil
		case isString(t):
			return param{typ: "string", passing: byString}, nil
		case isString(elem) && pointsToConstPointer(c):
			return param{typ: "[]string", passing: byStrings}, nil
		}
	}
	if p.typ, err = b.goType(t); err != nil {
		return p, err
	}
	switch {
	case isHandle(t):
		p.passing = byInt64
	case pointsTo(t, cc.Void):
		p.passing = byUnsafePointer
	case t.Kind() == cc.Ptr:
		p.passing = byPointer
	case isRecord(t):
		p.passing = byStruct
		p.members, err = members(t)
	case t.Kind() == cc.Float:
		p.passing = byFloat32
	case t.Kind() == cc.Double:
		p.passing = byFloat64
	case t.Size() == 8:
		p.passing = byInt64
	default:
		p.passing = byInt32
	}
	return p, err
}

func isString(t cc.Type) bool {
	return pointsTo(t, cc.Char) && pointee(t).Attributes().IsConst()
}

// pointsToConstPointer reports whether c is declared as "T *const *name". It
// reads the declarator, as the parser's types drop a pointer's own qualifiers.
func pointsToConstPointer(c *cc.Parameter) bool {
	return c.Declarator != nil &&
		strings.HasPrefix(strings.Join(strings.Fields(cc.NodeSource(c.Declarator)), ""), "*const*")
}

// members declares the fields of a C struct that is passed as t is.
func members(t cc.Type) ([]string, error) {
	s, ok := t.(*cc.StructType)
	if !ok {
		return nil, errors.New("a union cannot be passed by value")
	}
	var list []string
	for i := range s.NumFields() {
		elem, length := s.FieldByIndex(i).Type(), ""
		if a, ok := elem.(*cc.ArrayType); ok {
			elem, length = a.Elem(), fmt.Sprintf("[%d]", a.Len())
		}
		switch {
		case elem.Kind() == cc.Float, elem.Kind() == cc.Double:
			list = append(list, fmt.Sprintf("%s m%d%s;", elem.Kind(), i, length))
		case cc.IsIntegerType(elem):
			list = append(list, fmt.Sprintf("uint%d_t m%d%s;", 8*elem.Size(), i, length))
		default:
			return nil, errors.New("a struct that is passed by value may hold only numbers")
		}
	}
	return list, nil
}
