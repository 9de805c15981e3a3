package wire

import (
	"context"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// Resource says where objects are served, and in which form.
type Resource struct {
	schema.GroupVersionKind
	Plural string
	// Namespace is empty for all of them, and for a cluster-scoped kind.
	Namespace string
	// JSON is for custom resources, which have no protobuf form.
	JSON bool
	// MetadataOnly asks for a PartialObjectMetadata in place of each object.
	MetadataOnly bool
}

func (r Resource) inJSON() bool { return r.JSON && !r.MetadataOnly }

func (r Resource) mediaType() string {
	if r.inJSON() {
		return runtime.ContentTypeJSON
	}
	return runtime.ContentTypeProtobuf
}

// Client makes requests for any resource.
type Client struct {
	rest       rest.Interface
	fieldOwner string
	timeout    time.Duration
}

// NewClient returns a client whose requests for one object end after the timeout. Its context bounds a list or a watch.
func NewClient(config *rest.Config, fieldOwner string, timeout time.Duration) (*Client, error) {
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer, config.Timeout = scheme.Codecs.WithoutConversion(), 0
	// Failures are decoded as a Status of this version.
	config.GroupVersion = &schema.GroupVersion{Version: "v1"}
	if config.UserAgent == "" {
		config.UserAgent = rest.DefaultKubernetesUserAgent()
	}
	client, err := rest.RESTClientFor(config)
	return &Client{rest: client, fieldOwner: fieldOwner, timeout: timeout}, err
}

func (c *Client) request(method string, resource Resource, metadataKind string) *rest.Request {
	root, accept := "/apis", resource.mediaType()
	if resource.Group == "" {
		root = "/api"
	}
	if resource.MetadataOnly {
		accept += ";as=" + metadataKind + ";g=meta.k8s.io;v=v1"
	}
	return c.rest.Verb(method).AbsPath(root, resource.Group, resource.Version).
		NamespaceIfScoped(resource.Namespace, resource.Namespace != "").Resource(resource.Plural).SetHeader("Accept", accept)
}

func (c *Client) one(method string, resource Resource) *rest.Request {
	return c.request(method, resource, "PartialObjectMetadata").Timeout(c.timeout)
}

func answer(ctx context.Context, request *rest.Request, resource Resource) (Object, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return Object{}, err
	}
	body, _ := result.Raw()
	return outOfEnvelope(body, resource.inJSON())
}

// Get reads one object.
func (c *Client) Get(ctx context.Context, resource Resource, name string) (Object, error) {
	return answer(ctx, c.one("GET", resource).Name(name), resource)
}

// Create returns the object as it was stored, as do Update and Patch.
func (c *Client) Create(ctx context.Context, resource Resource, object runtime.Object) (Object, error) {
	return c.write(ctx, c.one("POST", resource), resource, object)
}

// TryCreate makes a dry run of a creation, and returns the API server's warnings, which it does not log.
func (c *Client) TryCreate(ctx context.Context, resource Resource, object runtime.Object) ([]string, error) {
	var warnings collected
	_, err := c.write(ctx, c.one("POST", resource).Param("dryRun", metav1.DryRunAll).WarningHandler(&warnings), resource, object)
	return warnings, err
}

type collected []string

func (c *collected) HandleWarningHeader(_ int, _, text string) { *c = append(*c, text) }

// Update replaces an object, or one of its subresources.
func (c *Client) Update(ctx context.Context, resource Resource, name string, object runtime.Object, subresource ...string) (Object, error) {
	return c.write(ctx, c.one("PUT", resource).Name(name).SubResource(subresource...), resource, object)
}

func (c *Client) write(ctx context.Context, request *rest.Request, resource Resource, object runtime.Object) (Object, error) {
	encoded, err := Encode(object, resource.GroupVersionKind)
	if err != nil {
		return Object{}, err
	}
	body, err := encoded.inEnvelope(resource.GroupVersionKind)
	if err != nil {
		return Object{}, err
	}
	return answer(ctx, c.withBody(request, resource.mediaType(), body), resource)
}

// Patch sends a merge patch.
func (c *Client) Patch(ctx context.Context, resource Resource, name string, patch []byte, subresource ...string) (Object, error) {
	return answer(ctx, c.withBody(c.one("PATCH", resource).Name(name).SubResource(subresource...), string(types.MergePatchType), patch), resource)
}

// Apply applies JSON server-side, and takes over the fields that others have set to other values.
func (c *Client) Apply(ctx context.Context, resource Resource, name string, manifest []byte) (Object, error) {
	return answer(ctx, c.withBody(c.one("PATCH", resource).Name(name).Param("force", "true"), string(types.ApplyPatchType), manifest), resource)
}

// Delete discards the answer, which may be the object.
func (c *Client) Delete(ctx context.Context, resource Resource, name string, options *metav1.DeleteOptions) error {
	return c.one("DELETE", resource).Name(name).Body(options).Do(ctx).Error()
}

func (c *Client) withBody(request *rest.Request, contentType string, body []byte) *rest.Request {
	return request.Param("fieldManager", c.fieldOwner).SetHeader("Content-Type", contentType).Body(body)
}

func (c *Client) stream(ctx context.Context, resource Resource, options metav1.ListOptions) (io.ReadCloser, error) {
	metadataKind := "PartialObjectMetadataList"
	if options.Watch {
		metadataKind = "PartialObjectMetadata"
	}
	return c.request("GET", resource, metadataKind).VersionedParams(&options, scheme.ParameterCodec).Stream(ctx)
}
