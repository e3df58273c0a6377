//! `--format svg`.

mod common;

use common::{queens, run};

fn picture(arguments: &str) -> String {
    run(&mut queens(&format!("{arguments} --format svg"))).ok()
}

/// The row and column of each use of a shape.
fn squares(document: &roxmltree::Document, shape: &str) -> Vec<(u32, u32)> {
    let link = ("http://www.w3.org/1999/xlink", "href");
    let uses = document.descendants().filter(|node| node.attribute(link) == Some(shape));
    let number = |node: roxmltree::Node, name| node.attribute(name).map(|text| text.parse().unwrap());
    uses.filter_map(|node| number(node, "y").zip(number(node, "x"))).collect()
}

#[test]
fn queens_fixed_queens_and_blocked_squares_stand_where_they_should() {
    let text = picture("list 4 --queen 0,1 --block 3,0");
    let document = roxmltree::Document::parse(&text).unwrap();
    assert_eq!(squares(&document, "#fixed"), [(0, 1)]);
    assert_eq!(squares(&document, "#queen"), [(1, 3), (2, 0), (3, 2)]);
    assert_eq!(squares(&document, "#blocked"), [(3, 0)]);
    assert!(!document.descendants().any(|node| node.has_tag_name("text")));
}

#[test]
fn any_number_of_boards_is_a_picture_with_an_area() {
    for (n, boards) in [(0, 1), (1, 1), (3, 0), (8, 92)] {
        let text = picture(&format!("list {n}"));
        let document = roxmltree::Document::parse(&text).unwrap();
        assert_eq!(squares(&document, "#queen").len(), n * boards);
        for side in ["width", "height"] {
            assert!(document.root_element().attribute(side).unwrap().parse::<u32>().unwrap() > 0);
        }
    }
}
