// Package template compiles TenantTemplates, and puts the values of their CEL expressions in place. It is pure.
package template

import (
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"k8s.io/utils/lru"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/lenient"
	"github.com/zoperator/zoperator/internal/object"
)

// The limits of one template.
const (
	// mostBytes bounds its objects as written, and apart from that what its expressions give.
	mostBytes         = 256 << 10
	deepest           = 32
	mostExpressions   = 256
	longestExpression = 4096
	// mostCost is in CEL's own measure, in which reading a variable or calling a function is about one step.
	mostCost = 1_000_000
)

// The variables beside the parameters.
const (
	Members    = "members"
	Namespaces = "tenant.namespaces"

	TenantName     = "tenant.name"
	TenantLabels   = "tenant.labels"
	TenantHome     = "tenant.home"
	NamespaceName  = "namespace.name"
	NamespaceShort = "namespace.short"
)

// Values has the value of each variable, as JSON has it. A parameter's is under params.<name>.
type Values map[string]any

// Error is a mistake at one place.
type Error struct {
	Path  string
	Cause error
}

func (e *Error) Error() string { return e.Path + ": " + e.Cause.Error() }

// Template is a compiled TenantTemplate. Tenants share it, so it must not be changed.
type Template struct {
	*v1alpha1.TenantTemplate
	// Problem says why it has no Objects.
	Problem error
	Objects []*Object

	parameters map[string]parameter
}

// Compile finds every mistake that does not depend on a tenant.
func Compile(source *v1alpha1.TenantTemplate) *Template {
	t := &Template{TenantTemplate: source}
	if t.Problem = t.compile(); t.Problem != nil {
		t.Objects = nil
	}
	return t
}

// OncePerTenant reports whether the scope is Tenant.
func (t *Template) OncePerTenant() bool { return t.Spec.Scope == v1alpha1.ScopeTenant }

func (t *Template) compile() (err error) {
	if lenient.Lost(t) != nil {
		return errors.New(lenient.Describe(t))
	}
	if t.parameters, err = parametersOf(t.Spec.Parameters); err != nil {
		return err
	}
	variables := variablesOf(t.OncePerTenant())
	for name, declared := range t.parameters {
		variables[paramsPrefix+name] = celTypes[declared.kind]
	}
	var c compiler
	if c.environment, err = newEnvironment(variables); err != nil {
		return err
	}
	size := 0
	for i, source := range t.Spec.Objects {
		path := fmt.Sprintf("spec.objects[%d]", i)
		if size += len(source.Raw); size > mostBytes {
			return &Error{path, fmt.Errorf("the objects together are larger than the limit of %d KiB", mostBytes>>10)}
		}
		compiled, err := c.object(path, source.Raw)
		switch {
		case err != nil:
			return err
		case !t.OncePerTenant() && object.KnownClusterScoped(compiled.GroupVersionKind):
			return &Error{path, fmt.Errorf("a %s is cluster-scoped, so spec.scope must be Tenant", compiled.Kind)}
		case !t.OncePerTenant() && object.IsRoleBinding(compiled.GroupVersionKind):
			return &Error{path, object.ErrBindsInTenant}
		}
		t.Objects = append(t.Objects, compiled)
	}
	return nil
}

func variablesOf(oncePerTenant bool) map[string]*cel.Type {
	fields := cel.MapType(cel.StringType, cel.StringType)
	variables := map[string]*cel.Type{
		Members: cel.ListType(fields), Namespaces: cel.ListType(fields), TenantName: cel.StringType, TenantHome: cel.StringType, TenantLabels: fields,
	}
	if !oncePerTenant {
		variables[NamespaceName], variables[NamespaceShort] = cel.StringType, cel.StringType
	}
	return variables
}

// Cache compiles each version of a template once.
type Cache struct {
	mu     sync.Mutex
	byName map[string]*Template
}

// Get returns nil for a template that does not exist, and forgets it.
func (c *Cache) Get(name string, source *v1alpha1.TenantTemplate) *Template {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch known := c.byName[name]; {
	case source == nil:
		delete(c.byName, name)
	case known != nil && (known.TenantTemplate == source || source.UID != "" && known.UID == source.UID && known.Generation == source.Generation):
	case c.byName == nil:
		c.byName = map[string]*Template{name: Compile(source)}
	default:
		c.byName[name] = Compile(source)
	}
	return c.byName[name]
}

// restored saves a revocation that reaches every tenant from compiling the same manifest for each.
var restored = lru.New(64)

// Restore compiles an Object's Source by itself, for the values that it was rendered with.
func Restore(source []byte, values Values) (*Object, error) {
	if known, found := restored.Get(string(source)); found {
		return known.(*Object), nil
	}
	variables := variablesOf(false)
	for name := range values {
		variables[name] = cel.DynType
	}
	env, err := newEnvironment(variables)
	if err != nil {
		return nil, err
	}
	compiled, err := (&compiler{environment: env}).object("the object", source)
	if err == nil {
		restored.Add(string(source), compiled)
	}
	return compiled, err
}
