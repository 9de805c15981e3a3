package packaging

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const generatedNotice = "{{- /* Generated from config/ by make chart. */ -}}\n"

// WriteChart makes dir a Helm chart, of config/helm and a template for each object of config/default.
func WriteChart(dir, version, image string) error {
	config := filepath.Join(toolbox.Root(), "config")
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(config, "default"))
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(filepath.Join(config, "helm")))); err != nil {
		return err
	}
	for _, object := range resources.ToRNodeSlice() {
		switch kind := object.GetKind(); {
		case kind == "Namespace": // Helm makes it.
		case strings.HasPrefix(kind, "ValidatingAdmissionPolicy"): // The manager makes it, so that it outlives the release.
		case kind == "Deployment":
			err = errors.Join(err, writeValues(dir, object, image), writeWorkloads(dir, object))
		case kind == "CustomResourceDefinition": // Helm never upgrades what is in crds/.
			err = errors.Join(err, keepIf(object, ".Values.keep.crds"), writeTemplate(dir, object))
		case strings.HasPrefix(object.GetName(), "zoperator-tenant-"):
			err = errors.Join(err, keepIf(object, ".Values.keep.tenantRoles"), writeTemplate(dir, object))
		default:
			err = errors.Join(err, writeTemplate(dir, object))
		}
	}
	return errors.Join(err, editFile(filepath.Join(dir, "Chart.yaml"), func(chart *yaml.RNode) error {
		return errors.Join(set(chart, yaml.NewStringRNode(version), "version"), set(chart, yaml.NewStringRNode(version), "appVersion"))
	}))
}

var managerContainer = []string{"spec", "template", "spec", "containers", "[name=manager]"}

// writeValues takes the defaults from the Deployment.
func writeValues(dir string, deployment *yaml.RNode, image string) error {
	reference := regexp.MustCompile(`^([^@]+?)(?::([^:/@]+))?(?:@(.+))?$`).FindStringSubmatch(image)
	if reference == nil {
		return fmt.Errorf("%q is not an image", image)
	}
	if reference[2] == "" {
		reference[2] = "latest"
	}
	return editFile(filepath.Join(dir, "values.yaml"), func(values *yaml.RNode) error {
		return errors.Join(
			set(values, yaml.NewStringRNode(reference[1]), "image", "repository"),
			set(values, yaml.NewStringRNode(reference[2]), "image", "tag"),
			set(values, yaml.NewStringRNode(reference[3]), "image", "digest"),
			set(values, at(deployment, "spec", "replicas").Copy(), "replicas"),
			set(values, at(at(deployment, managerContainer...), "resources").Copy(), "resources"),
		)
	})
}

// writeWorkloads writes the Deployment, and the uninstall hook: a Job with the same pod, less what only a server needs.
func writeWorkloads(dir string, deployment *yaml.RNode) error {
	pod, container := at(deployment, "spec", "template", "spec"), at(deployment, managerContainer...)
	var flags []string
	for _, flag := range at(container, "args").Content() {
		flags = append(flags, fmt.Sprintf("%q", flag.Value))
	}
	err := errors.Join(
		set(deployment, action(".Values.replicas"), "spec", "replicas"),
		set(container, action(`include "zoperator.image" .`), "image"),
		set(container, action("toJson .Values.image.pullPolicy"), "imagePullPolicy"),
		set(container, action("toJson .Values.resources"), "resources"),
		set(container, action(`include "zoperator.args" (list . `+strings.Join(flags, " ")+")"), "args"),
	)
	for _, field := range []string{"imagePullSecrets", "nodeSelector", "tolerations", "affinity", "priorityClassName"} {
		err = errors.Join(err, set(pod, action("toJson .Values."+field), field))
	}
	hook := yaml.MustParse(uninstallHook)
	err = errors.Join(err, writeTemplate(dir, deployment), set(pod, yaml.NewStringRNode("Never"), "restartPolicy"),
		set(container, action(`include "zoperator.args" (list . (print "--helm-uninstall=" .Release.Name))`), "args"))
	for _, field := range []string{"ports", "livenessProbe", "readinessProbe"} {
		err = errors.Join(err, container.PipeE(yaml.Clear(field)))
	}
	return errors.Join(err, set(hook, pod, "spec", "template", "spec"), writeTemplate(dir, hook))
}

const uninstallHook = `apiVersion: batch/v1
kind: Job
metadata:
  name: zoperator-uninstall
  namespace: ` + tenancy.DefaultOperatorNamespace + `
  labels:
    app.kubernetes.io/name: zoperator
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  # So that an uninstall that Helm has given up on does not go on, or begin, much later.
  activeDeadlineSeconds: 1800
`

// keepIf has helm uninstall leave the object if a value is true. Helm also leaves one whose annotation says anything else.
func keepIf(object *yaml.RNode, condition string) error {
	return set(object, yaml.NewScalarRNode("keep IF "+condition), "metadata", "annotations", "helm.sh/resource-policy")
}

// action stands in for a template action, which is no valid YAML, until the object is written.
func action(pipeline string) *yaml.RNode { return yaml.NewScalarRNode("ACTION " + pipeline) }

var (
	conditions = regexp.MustCompile(`(?m)^( *)(.*: keep) IF (.*)$`)
	actions    = regexp.MustCompile(`(?m): ACTION (.*)$`)
	namespace  = regexp.MustCompile(`(?m)namespace: ` + tenancy.DefaultOperatorNamespace + `$`)
)

func writeTemplate(dir string, object *yaml.RNode) error {
	text, err := object.String()
	if err != nil {
		return err
	}
	text = strings.ReplaceAll(text, "{{", `{{ "{{" }}`)
	text = conditions.ReplaceAllString(text, "$1{{- if $3 }}\n$1$2\n$1{{- end }}")
	text = actions.ReplaceAllString(text, ": {{ $1 }}")
	text = namespace.ReplaceAllLiteralString(text, "namespace: {{ toJson .Release.Namespace }}")
	name, _, _ := strings.Cut(object.GetName(), ".")
	return os.WriteFile(filepath.Join(dir, "templates", strings.ToLower(object.GetKind())+"-"+name+".yaml"), []byte(generatedNotice+text), 0o644)
}

// at returns nil for a field that is absent.
func at(object *yaml.RNode, path ...string) *yaml.RNode {
	found, _ := object.Pipe(yaml.Lookup(path...))
	return found
}

// set replaces a value whole, with its style, and keeps the comment on its key.
func set(object, value *yaml.RNode, path ...string) error {
	if object == nil || value == nil {
		return fmt.Errorf("config/ lacks what the chart needs for %s", strings.Join(path, "."))
	}
	last := len(path) - 1
	return object.PipeE(yaml.LookupCreate(yaml.MappingNode, slices.Clone(path[:last])...), yaml.FieldSetter{Name: path[last], Value: value, OverrideStyle: true})
}

func editFile(file string, edit func(*yaml.RNode) error) error {
	document, err := yaml.ReadFile(file)
	if err != nil {
		return err
	}
	return errors.Join(edit(document), yaml.WriteFile(document, file))
}
