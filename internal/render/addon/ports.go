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

// In a strategic merge, Kustomize takes a port with no protocol for any other of its number, and then
// keeps only one of the two. Nothing is put back, since a change to a container's ports would roll its pods.

type port struct{ number, protocol string }

func (p port) String() string { return p.number + "/" + p.protocol }

// declaredPorts holds the ports that an object and its patches ask for. The containers of a pod share their ports.
type declaredPorts struct {
	// set says for each port whether its protocol is written out.
	set    map[port]bool
	merged bool
	// unpatched are the ports that a patch meant to change, with the protocol written on one side only.
	unpatched []port
}

// aroundPorts matches the paths at which a JSON patch can replace or remove a port on purpose.
var aroundPorts = regexp.MustCompile(`^/spec(/jobTemplate(/spec)?)?(/template(/spec)?)?(/(containers|initContainers)(/\d+)?)?(/ports(/\d+(/(port|containerPort|protocol))?)?)?$`)

// declareAll takes in the ports below a key, and what a strategic merge patch says to remove.
// It returns the known ones that come again with other fields, and with the protocol added or left out.
func (d *declaredPorts) declareAll(key string, root *yaml.Node) (respelt []port) {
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
		protocol, keyFields := text(field(node, "protocol")), 1.0
		if protocol != "" {
			keyFields++
		}
		declared := port{number, cmp.Or(protocol, string(corev1.ProtocolTCP))}
		if written, known := d.set[declared]; !known {
			d.set[declared] = protocol != ""
		} else if written != (protocol != "") && countEntries(node) > keyFields {
			respelt = append(respelt, declared)
		}
	})
	return respelt
}

func (d *declaredPorts) has(p port) bool {
	_, found := d.set[p]
	return found
}

func (d *declaredPorts) warnOfLost(rendered *yaml.Node, found *warnings) {
	if !d.merged {
		return
	}
	var kept declaredPorts
	kept.declareAll("spec", field(rendered, "spec"))
	var lost []string
	for declared := range d.set {
		if kept.has(declared) {
			if slices.Contains(d.unpatched, declared) {
				lost = append(lost, "a patch's change to the port "+declared.String())
			}
			continue
		}
		for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
			if kept.has(port{declared.number, string(protocol)}) {
				lost = append(lost, "the port "+declared.String())
				break
			}
		}
	}
	if slices.Sort(lost); lost != nil {
		id := identityOf(rendered)
		found.add(v1alpha1.WarningAddonPortLost, "%s/%s loses %s, since a strategic merge patch keeps only one of two ports of a number "+
			"unless each has a protocol. Write the protocol on every port, in the object and in its patches, or use JSON patches",
			id.kind, id.name, clip(strings.Join(lost, ", "), longestQuote))
	}
}
