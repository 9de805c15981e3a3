// Package admission judges our resources without a cluster, by running the API
// server's own code for custom resources on the embedded CRDs.
package admission

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/config/crd"
)

type judge struct {
	schema   *structuralschema.Structural
	strategy rest.RESTCreateUpdateStrategy
	// namespaced is whether the kind is.
	namespaced bool
	// lists has the lists of the spec, and layerLists those of an entry of namespaces, which the template's are among.
	lists, layerLists entryValidators
}

// UnknownField is the detail of the error about a field that the schema lacks.
const UnknownField = "unknown field"

// Judges has the CRDs of one release, by kind.
type Judges map[string]judge

var judges = sync.OnceValue(func() Judges { return MustLoad(crd.Files, "bases/*.yaml") })

// MustLoad reads embedded CRDs.
func MustLoad(files fs.FS, pattern string) Judges {
	names, _ := fs.Glob(files, pattern) // The pattern is well-formed.
	all := Judges{}
	for _, name := range names {
		kind, loaded, err := load(files, name)
		if err != nil {
			panic(fmt.Sprintf("the embedded CRD %s is broken: %v", name, err))
		}
		all[kind] = loaded
	}
	return all
}

func load(files fs.FS, name string) (string, judge, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return "", judge{}, err
	}
	if err := yaml.UnmarshalStrict(content, &definition); err != nil {
		return "", judge{}, err
	}
	var properties apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[0].Schema.OpenAPIV3Schema, &properties, nil); err != nil {
		return "", judge{}, err
	}
	schema, err := structuralschema.NewStructural(&properties)
	if err != nil {
		return "", judge{}, err
	}
	validator, _, err := validation.NewSchemaValidator(&properties)
	kind := definition.Spec.Names.Kind
	strategy := customresource.NewStrategy(nil, false, v1alpha1.GroupVersion.WithKind(kind), validator, nil, schema, nil, nil, nil)
	spec := schema.Properties["spec"]
	j := judge{schema: schema, strategy: strategy, namespaced: definition.Spec.Scope == apiextensionsv1.NamespaceScoped, lists: entryValidatorsOf(&spec)}
	if entry := spec.Properties["namespaces"].Items; entry != nil {
		j.layerLists = entryValidatorsOf(entry)
	}
	return kind, j, err
}

// Schema returns a copy of the schema of one of our kinds, and nil for any other.
func Schema(kind string) *spec.Schema {
	if j, ours := judges()[kind]; ours {
		return j.schema.ToKubeOpenAPI()
	}
	return nil
}

// Admit leaves object as the API server would store it, less its status and
// the metadata that the server keeps, and returns why it would be refused.
// old is nil for a creation.
func Admit(ctx context.Context, object, old *unstructured.Unstructured) field.ErrorList {
	return judges().Admit(ctx, object, old)
}

// Admit is the function of that name, for these CRDs.
func (all Judges) Admit(ctx context.Context, object, old *unstructured.Unstructured) field.ErrorList {
	j := all[object.GetKind()]
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())}
	}
	delete(object.Object, "metadata")
	delete(object.Object, "status")
	if metadata != nil {
		object.SetName(metadata.Name)
		object.SetLabels(metadata.Labels)
		object.SetAnnotations(metadata.Annotations)
	}
	large, problems := screen(object.Object, j.schema)
	if len(problems) > 0 {
		return problems
	}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, j.schema, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, j.schema)
	defaulting.Default(object.Object, j.schema)
	delete(object.Object, "status")

	for _, path := range unknown {
		problems = append(problems, field.Forbidden(field.NewPath(path), UnknownField))
	}
	// A manifest may leave its namespace to kubectl, so the strategy judges every kind without one.
	if j.namespaced && metadata != nil && metadata.Namespace != "" {
		for _, message := range apivalidation.ValidateNamespaceName(metadata.Namespace, false) {
			problems = append(problems, field.Invalid(field.NewPath("metadata", "namespace"), metadata.Namespace, message))
		}
	}
	if large {
		if many := j.manyErrorsInLists(object); many != nil {
			return append(problems, many...)
		}
	}
	if old == nil {
		return append(problems, j.strategy.Validate(ctx, object)...)
	}
	next, before := object.DeepCopy(), old.DeepCopy()
	next.SetResourceVersion("1")
	before.SetResourceVersion("1")
	return append(problems, j.strategy.ValidateUpdate(ctx, next, before)...)
}

var inSecrets = regexp.MustCompile(`^spec[.](namespaces[^.]*[.])?secrets`)

// Describe words a refusal without its field. It quotes only short, plain values, and none from a secret.
func Describe(problem *field.Error) string {
	if strings.Contains(problem.Detail, `must be of type integer,string: "number"`) {
		return `a fraction must be quoted, as in "0.5", or written as 500m`
	}
	shown := *problem
	shown.Detail = inWords(problem.Detail)
	if text, plain := problem.BadValue.(string); !plain || len(text) > 80 || inSecrets.MatchString(problem.Field) {
		shown.BadValue = field.OmitValueType{}
	}
	return shown.ErrorBody()
}
