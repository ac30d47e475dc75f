package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/xml"
)

type element struct{ path, text string }

// checkOrder refuses what vCenter's parser would: an element that is unknown or out of place, or a required one that
// is missing. govmomi's types are generated from the WSDL, so encoding the decoded request gives the right sequence.
func checkOrder(request []byte, method *simulator.Method) error {
	canonical, err := xml.Marshal(method.Body)
	if err != nil {
		return err
	}
	expected := flatten(canonical, 1)
	for _, seen := range flatten(request, 3) {
		if len(expected) > 0 && expected[0].path == seen.path {
			expected = expected[1:]
		} else if !slices.Contains([]string{"", "0", "false"}, seen.text) { // The encoder leaves some of these out.
			return fmt.Errorf("Unexpected element tag %q seen in %s", seen.path, method.Name)
		}
	}
	if len(expected) > 0 {
		return fmt.Errorf("Required element %q is missing from %s", expected[0].path, method.Name)
	}
	return nil
}

// flatten lists the elements below the given depth, in document order.
func flatten(document []byte, depth int) (elements []element) {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	var path []string
	for {
		token, err := decoder.Token()
		if err != nil {
			return elements
		}
		switch token := token.(type) {
		case xml.StartElement:
			if path = append(path, token.Name.Local); len(path) > depth {
				elements = append(elements, element{path: strings.Join(path[depth:], "/")})
			}
		case xml.CharData:
			if len(path) > depth {
				elements[len(elements)-1].text += strings.TrimSpace(string(token))
			}
		case xml.EndElement:
			path = path[:len(path)-1]
		}
	}
}
