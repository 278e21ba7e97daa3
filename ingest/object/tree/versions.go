package tree

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
)

// DecodeBeside is Decode for the Encode of one version, given another and its Encode.
// It builds only what differs, and shares the rest, so neither tree may be changed afterwards.
// Decoding the whole would cost the shipper a quarter of its speed (BenchmarkCodec).
func DecodeBeside(text []byte, other Map, otherText []byte) (Map, error) {
	return asObject(decodeBeside(gjson.ParseBytes(text), other, gjson.ParseBytes(otherText)))
}

func decodeBeside(own gjson.Result, other any, theirs gjson.Result) (node any, err error) {
	if own.Raw == theirs.Raw {
		return other, nil
	}
	var items []any
	var object Map
	switch {
	case own.IsObject() && theirs.IsObject():
		object = make(Map, len(other.(Map)))
	case own.IsArray() && theirs.IsArray():
		items = make([]any, 0, len(other.([]any)))
	default:
		return decode([]byte(own.Raw))
	}
	// Members are in the order of their keys, and items are paired by their places.
	type child struct{ key, raw string }
	children := make([]child, 0, 16)
	theirs.ForEach(func(key, value gjson.Result) bool {
		children = append(children, child{key.Str, value.Raw})
		return true
	})
	own.ForEach(func(key, value gjson.Result) bool {
		for len(children) > 0 && children[0].key < key.Str {
			children = children[1:]
		}
		var twin any
		var twinText gjson.Result
		if len(children) > 0 && children[0].key == key.Str {
			if twinText.Type, twinText.Raw, children = gjson.JSON, children[0].raw, children[1:]; object != nil {
				twin = other.(Map)[key.Str]
			} else {
				twin = other.([]any)[len(items)]
			}
		}
		if node, err = decodeBeside(value, twin, twinText); object != nil {
			object[key.Str] = node
		} else {
			items = append(items, node)
		}
		return err == nil
	})
	if object != nil {
		return object, err
	}
	return items, err
}

// Equal does reflect.DeepEqual's job in a fraction of its time, and does not look into what is shared.
func Equal(a, b any) bool {
	switch value := a.(type) {
	case Map:
		other, isMap := b.(Map)
		return isMap && (reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() || maps.EqualFunc(value, other, Equal))
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(value, other, Equal)
	}
	return a == b
}

// Differences returns two versions without the members in which they agree.
// An item in which they do is nil, so that the others keep their places.
// A patch made from the whole versions would cost the shipper a tenth of its speed (BenchmarkCodec).
func Differences(a, b any) (onlyA, onlyB any) {
	switch value := a.(type) {
	case Map:
		if other, isMap := b.(Map); isMap {
			left, right := Map{}, Map{}
			for key, child := range value {
				if twin, present := other[key]; !present {
					left[key] = child
				} else if !Equal(child, twin) {
					left[key], right[key] = Differences(child, twin)
				}
			}
			for key, child := range other {
				if _, present := value[key]; !present {
					right[key] = child
				}
			}
			return left, right
		}
	case []any:
		if other, isList := b.([]any); isList {
			left, right := slices.Clone(value), slices.Clone(other)
			for i := range min(len(left), len(right)) {
				if Equal(left[i], right[i]) {
					left[i], right[i] = nil, nil
				} else {
					left[i], right[i] = Differences(left[i], right[i])
				}
			}
			return left, right
		}
	}
	return a, b
}
