package addon

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// In a strategic merge, Kustomize takes a port with no protocol for any other of its number.
// The port is not put back, since a change to a container's ports would roll its pods.

type port struct{ number, protocol string }

func (p port) String() string { return p.number + "/" + p.protocol }

// declaredPorts holds the ports that an object and its patches ask for. The containers of a pod share their ports.
type declaredPorts struct {
	set    map[port]bool
	merged bool
}

// aroundPorts matches the paths at which a JSON patch can replace or remove a port on purpose.
var aroundPorts = regexp.MustCompile(`^/spec(/jobTemplate(/spec)?)?(/template(/spec)?)?(/(containers|initContainers)(/\d+)?)?(/ports(/\d+(/(port|containerPort|protocol))?)?)?$`)

// declareAll takes in the ports below a key, and what a strategic merge patch says to remove.
func (d *declaredPorts) declareAll(key string, root *yaml.Node) {
	visit(key, root, func(key string, node *yaml.Node) {
		holdsPorts := slices.Contains([]string{"", "spec", "jobTemplate", "template", "containers", "initContainers", "ports"}, key)
		if holdsPorts && (isNull(node) || field(node, directive) != nil) {
			clear(d.set)
		}
	})
	visit(key, root, func(key string, node *yaml.Node) {
		number := cmp.Or(text(field(node, "port")), text(field(node, "containerPort")))
		if key != "ports" || number == "" || field(node, directive) != nil {
			return
		}
		if d.set == nil {
			d.set = map[port]bool{}
		}
		d.set[port{number, cmp.Or(text(field(node, "protocol")), string(corev1.ProtocolTCP))}] = true
	})
}

func (d *declaredPorts) warnOfLost(rendered *yaml.Node, found *warnings) {
	if !d.merged || len(d.set) < 2 {
		return
	}
	var kept declaredPorts
	kept.declareAll("spec", field(rendered, "spec"))
	var lost []string
	for declared := range d.set {
		if kept.set[declared] {
			continue
		}
		for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
			if kept.set[port{declared.number, string(protocol)}] {
				lost = append(lost, declared.String())
				break
			}
		}
	}
	if slices.Sort(lost); lost != nil {
		id := identityOf(rendered)
		found.add(v1alpha1.WarningAddonPortLost, "%s/%s loses the port %s, since a strategic merge patch takes ports of one number for the same port "+
			"unless each has a protocol. Write the protocol on every port, in the object and in its patches, or use JSON patches",
			id.kind, id.name, clip(strings.Join(lost, ", "), longestQuote))
	}
}
