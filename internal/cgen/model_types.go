package cgen

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/pkg/errors"
	"modernc.org/cc/v4"
)

// maxAlign is the strictest alignment that a Go type can have.
const maxAlign = 8

// goType returns the Go type for a use of t, declaring what that needs.
func (b *builder) goType(t cc.Type) (string, error) {
	d := t.Typedef()
	if d == nil {
		return b.literal(t)
	}
	name, err := b.named(d.Name())
	for decl := b.declared[name]; decl != nil; decl = b.declared[decl.base] {
		decl.used = true
	}
	return name, err
}

// literal spells t out, ignoring any typedef for it.
func (b *builder) literal(t cc.Type) (string, error) {
	switch t := t.(type) {
	case *cc.PointerType:
		switch t.Elem().Kind() {
		case cc.Void:
			return "unsafe.Pointer", nil
		case cc.Function:
			return "uintptr", nil
		}
		elem, err := b.goType(t.Elem())
		return "*" + elem, err
	case *cc.ArrayType:
		elem, err := b.goType(t.Elem())
		return fmt.Sprintf("[%d]%s", t.Len(), elem), err
	}
	switch t.Kind() {
	case cc.Char, cc.UChar:
		return "byte", nil
	case cc.SChar, cc.Short, cc.Int, cc.Long, cc.LongLong:
		return fmt.Sprintf("int%d", 8*t.Size()), nil
	case cc.UShort, cc.UInt, cc.ULong, cc.ULongLong:
		return fmt.Sprintf("uint%d", 8*t.Size()), nil
	case cc.Float, cc.Double:
		return fmt.Sprintf("float%d", 8*t.Size()), nil
	}
	return "", errors.Errorf("no Go type for %s", t)
}

// named returns the Go type for a typedef, and declares it on first use.
func (b *builder) named(cName string) (string, error) {
	if other, ok := b.spec.replace[cName]; ok {
		if b.typedefs[other] == nil {
			return other, nil
		}
		cName = other
	}
	cName = cmp.Or(b.renamed[cName], cName)
	d := b.typedefs[cName]
	if _, plain := d.typ.(*cc.PredefinedType); plain && !b.binds(d.header) {
		return b.literal(d.typ) // size_t, uint32_t and the like
	}
	name := exported(cName)
	if b.declared[name] != nil {
		return name, nil
	}
	decl := b.declare(&typeDecl{name: name, cName: cName})
	if b.renamed[d.aliasOf] == cName {
		d = b.typedefs[d.aliasOf]
	}
	return name, errors.WithMessage(b.define(decl, d), cName)
}

func (b *builder) declare(decl *typeDecl) *typeDecl {
	b.declared[decl.name] = decl
	b.model.types = append(b.model.types, decl)
	return decl
}

func (b *builder) define(decl *typeDecl, d *cDecl) (err error) {
	switch {
	case d.aliasOf != "":
		decl.base, err = b.named(d.aliasOf)
		if b.declared[decl.base] != nil {
			decl.kind = aliasKind
		}
	case isHandle(d.typ):
		decl.base = "uintptr"
	case d.typ.Kind() == cc.Enum:
		defineEnum(decl, d.typ.(*cc.EnumType))
	case isRecord(d.typ):
		err = b.defineRecord(decl, d.typ)
	default:
		decl.base, err = b.literal(d.typ)
	}
	return err
}

func defineEnum(decl *typeDecl, t *cc.EnumType) {
	decl.kind, decl.base = enumKind, "int32"
	for _, e := range t.Enumerators() {
		v := integer(e.Value())
		if v > math.MaxInt32 {
			decl.base = "uint32"
		}
		decl.values = append(decl.values, constant{name: exported(e.Token.SrcStr()), value: strconv.FormatInt(v, 10)})
	}
}

// A record is a struct or a union.
type record interface {
	NumFields() int
	FieldByIndex(int) *cc.Field
}

func (b *builder) defineRecord(decl *typeDecl, t cc.Type) error {
	decl.kind, decl.size, decl.align = structKind, t.Size(), int64(t.Align())
	if t.Kind() == cc.Union {
		decl.kind = unionKind
	}
	var end, goAlign int64 = 0, 1 // of the fields so far
	r := t.(record)
	for i := range r.NumFields() {
		f := r.FieldByIndex(i)
		if f.IsBitfield() {
			return errors.Errorf("field %s is a bit-field", f.Name())
		}
		align := min(int64(f.Type().Align()), maxAlign)
		if decl.kind == structKind && f.Offset() != roundUp(end, align) {
			return errors.Errorf("field %s is not where Go would put it", f.Name())
		}
		end, goAlign = f.Offset()+f.Type().Size(), max(goAlign, align)

		typ, err := b.fieldType(decl, f)
		if err != nil {
			return errors.WithMessagef(err, "field %s", f.Name())
		}
		member := field{cName: f.Name(), typ: typ}
		if member.cName != "" {
			member.name = exported(member.cName)
		}
		decl.fields = append(decl.fields, member)
	}
	if decl.kind == structKind && roundUp(end, goAlign) != decl.size {
		return errors.Errorf("its size in Go would not be %d bytes", decl.size)
	}
	return nil
}

func roundUp(n, align int64) int64 { return (n + align - 1) / align * align }

// fieldType names a struct or union that is written inside another after the
// member that has it.
func (b *builder) fieldType(parent *typeDecl, f *cc.Field) (string, error) {
	t := f.Type()
	if t.Typedef() != nil || !isRecord(t) {
		return b.goType(t)
	}
	decl := &typeDecl{name: parent.name + "_" + f.Name(), cName: parent.cName + "." + f.Name(), nested: true}
	if f.Name() == "" {
		if parent.kind == unionKind || b.declared[parent.name+"_anon"] != nil {
			return "", errors.New("only a struct may have an anonymous member, and only one")
		}
		decl.name, decl.cName, decl.anonymous = parent.name+"_anon", parent.cName, true
	}
	return decl.name, b.defineRecord(b.declare(decl), t)
}

func isRecord(t cc.Type) bool { return t.Kind() == cc.Struct || t.Kind() == cc.Union }

// pointee returns what t points to, or nil if it is no pointer.
func pointee(t cc.Type) cc.Type {
	if p, ok := t.(*cc.PointerType); ok {
		return p.Elem()
	}
	return nil
}

func pointsTo(t cc.Type, kind cc.Kind) bool {
	elem := pointee(t)
	return elem != nil && elem.Kind() == kind
}

func isFuncPointer(t cc.Type) bool { return pointsTo(t, cc.Function) }

// isHandle reports whether t is a pointer that Go must never follow.
func isHandle(t cc.Type) bool {
	return isFuncPointer(t) || pointsTo(t, cc.Struct) && pointee(t).IsIncomplete()
}
