package wire

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
)

// Convert makes the event to deliver of one that has arrived.
type Convert func(watch.EventType, Object) (watch.Event, error)

// Watch passes every event through convert, but for errors.
func (c *Client) Watch(ctx context.Context, resource Resource, options metav1.ListOptions, convert Convert) (watch.Interface, error) {
	options.Watch = true
	body, err := c.stream(ctx, resource, options)
	if net.IsProbableEOF(err) || net.IsTimeout(err) {
		return watch.NewEmptyWatch(), nil // As client-go does, so that an informer treats it alike.
	} else if err != nil {
		return nil, err
	}
	reporter := apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")
	return watch.NewStreamWatcher(&events{body: body, next: framesOf(body, resource.inJSON()), inJSON: resource.inJSON(), convert: convert}, reporter), nil
}

// framesOf returns what reads the next event of a stream.
func framesOf(body io.ReadCloser, inJSON bool) func(*metav1.WatchEvent) error {
	if inJSON {
		// client-go's decoder would scan each event more than twice as often.
		frames := json.NewDecoder(body)
		return func(frame *metav1.WatchEvent) error { return frames.Decode(frame) }
	}
	format, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	frames := streaming.NewDecoder(format.StreamSerializer.NewFrameReader(body), format.StreamSerializer)
	return func(frame *metav1.WatchEvent) error {
		_, _, err := frames.Decode(nil, frame)
		return err
	}
}

type events struct {
	body    io.Closer
	next    func(*metav1.WatchEvent) error
	inJSON  bool
	convert Convert
}

func (e *events) Decode() (watch.EventType, runtime.Object, error) {
	var frame metav1.WatchEvent
	if err := e.next(&frame); err != nil {
		return "", nil, err
	}
	object, err := outOfEnvelope(frame.Object.Raw, e.inJSON)
	if err != nil {
		return "", nil, err
	}
	if watch.EventType(frame.Type) == watch.Error {
		status := &metav1.Status{}
		return watch.Error, status, object.Decode(status)
	}
	event, err := e.convert(watch.EventType(frame.Type), object)
	return event.Type, event.Object, err
}

func (e *events) Close() { _ = e.body.Close() }

// AwaitEvent returns when a watch has its first event, or ends. It reads none of the event, whatever its size.
func (c *Client) AwaitEvent(ctx context.Context, resource Resource, options metav1.ListOptions) error {
	options.Watch = true
	body, err := c.stream(ctx, resource, options)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.CopyN(io.Discard, body, 1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
