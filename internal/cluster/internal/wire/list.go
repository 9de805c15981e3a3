package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// List hands each item to visit as it arrives, and holds no other meanwhile. An error of visit ends it, and is returned.
func (c *Client) List(ctx context.Context, resource Resource, options metav1.ListOptions, visit func(Object) error) (metav1.ListMeta, error) {
	body, err := c.stream(ctx, resource, options)
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	if resource.inJSON() {
		return splitJSON(body, visit)
	}
	return splitProtobuf(body, visit)
}

// The numbers of the envelope's field that holds the list, and of a list's own fields.
const (
	envelopeRaw  = 2
	listMetadata = 1
	listItems    = 2
)

// largestItem is far past what an API server stores, and only keeps a garbled length from being allocated.
const largestItem = 64 << 20

func splitProtobuf(body io.Reader, visit func(Object) error) (metadata metav1.ListMeta, err error) {
	reader, prefix := bufio.NewReader(body), make([]byte, len(envelopePrefix))
	if _, err := io.ReadFull(reader, prefix); err != nil || !bytes.Equal(prefix, envelopePrefix) {
		return metadata, errors.Join(errNoProtobuf, err)
	}
	complete := false
	err = eachField(reader, func(number protowire.Number, list *io.LimitedReader) error {
		if number != envelopeRaw {
			return nil
		}
		complete = true
		return eachField(bufio.NewReader(list), func(number protowire.Number, content *io.LimitedReader) error {
			if content.N > largestItem {
				return fmt.Errorf("an item of the list claims to have %d bytes", content.N)
			}
			data := make([]byte, content.N)
			switch _, err := io.ReadFull(content, data); {
			case err != nil:
				return err
			case number == listMetadata:
				return metadata.Unmarshal(data)
			case number == listItems:
				return visit(Object{Data: data})
			default:
				return nil
			}
		})
	})
	if err == nil && !complete {
		err = io.ErrUnexpectedEOF
	}
	return metadata, err
}

// eachField reads a message of which every field has a length. A list that is cut short must never pass for a shorter one.
func eachField(message *bufio.Reader, visit func(protowire.Number, *io.LimitedReader) error) error {
	for {
		tag, err := binary.ReadUvarint(message)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		length, err := binary.ReadUvarint(message)
		number, wireType := protowire.DecodeTag(tag)
		if err != nil || wireType != protowire.BytesType || int64(length) < 0 {
			return errors.Join(errors.New("the list is garbled"), err)
		}
		content := &io.LimitedReader{R: message, N: int64(length)}
		if err := visit(number, content); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, content, content.N); err != nil {
			return io.ErrUnexpectedEOF
		}
	}
}

func splitJSON(body io.Reader, visit func(Object) error) (metadata metav1.ListMeta, err error) {
	decoder := json.NewDecoder(body)
	err = eachValue(decoder, '{', func() error {
		switch key, err := decoder.Token(); {
		case err != nil:
			return err
		case key == "metadata":
			return decoder.Decode(&metadata)
		case key != "items":
			return decoder.Decode(new(json.RawMessage))
		}
		return eachValue(decoder, '[', func() error {
			var item json.RawMessage
			if err := decoder.Decode(&item); err != nil {
				return err
			}
			return visit(Object{Data: item, JSON: true})
		})
	})
	return metadata, err
}

func eachValue(decoder *json.Decoder, opening json.Delim, read func() error) error {
	if token, err := decoder.Token(); token != opening {
		return errors.Join(fmt.Errorf("the list lacks a %s", opening), err)
	}
	for decoder.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
