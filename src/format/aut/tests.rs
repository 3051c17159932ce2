use super::read_aut;
use crate::format::Input;

fn rewritten(text: &str) -> Result<String, String> {
    let spelled = read_aut(&Input::from_bytes("f", text)).map_err(|error| error.to_string())?;
    let mut written = Vec::new();
    spelled
        .draw(&spelled.spellings.iter().collect::<Vec<_>>(), |drawing| {
            drawing.write_aut(&mut written)
        })
        .unwrap();
    Ok(String::from_utf8(written).unwrap())
}

#[test]
fn reads_every_dialect_and_keeps_each_label() {
    let text = "\u{feff}\r\ndes ( 2 , 5, 4 )      \r\n(2, i, 0)\t\r\n\r\n ( 0 ,a(1,2), 1 ) \n(2,\"LOAD !BOX (3, \"é\") \\\",2)\n(1,\"\",0)\n(2, i, 0)";
    assert_eq!(
        rewritten(text).unwrap(),
        "des (2,5,4)\n(0,a(1,2),1)\n(1,\"\",0)\n(2,i,0)\n(2,\"LOAD !BOX (3, \"é\") \\\",2)\n(2,i,0)\n"
    );
    for same in ["des (0,0,1)\n", "des (2000000000,1,2000000001)\n(2000000000,a,7)\n"] {
        assert_eq!(rewritten(same).unwrap(), same);
    }
}

#[test]
fn says_where_and_why_a_file_is_wrong() {
    for (text, message) in [
        (
            "des (0,2,2)\n(0,a,1)\n",
            "2:8: the header says that there are 2 transitions, but the file has 1; is it cut short?",
        ),
        (
            "des (0,0,2)\n(0,a,1)\n",
            "2:8: the header says that there are 0 transitions, but the file has 1",
        ),
        (
            "des (0,4,2)\n(0,a,1)\n(0,a,1)\n(0,a,1)\n(1,a,4294967296)\n",
            "5:6: state 4294967296 is out of range",
        ),
        ("des (2,0,2)\n", "1:6: state 2 is out of range"),
        (
            "des (0,1,1000000000000)\n",
            "1:10: the number of states is above the limit of 2147483647",
        ),
        ("des (0,???,???)\n(0,a,1)\n", "1:4: unfinished file"),
        ("des        \n(0,a,1)\n", "1:4: unfinished file"),
        ("des (0 1/2 1,0,2)\n", "1:6: this is a probabilistic state"),
        ("des (0,1,2)\n(0,\"a\",0 1/2 1)\n", "2:8: this is a probabilistic state"),
        ("des (0,2,2)\n(0,\"a\",1\n(0,a,1)\n", "2:9: expected `)`, found the end of the line"),
        ("des (0,1,2)\n(0,\"a", "2:6: expected `)`, but the file ends here"),
        ("des (0,1,2)\n(0,1)\n", "2:4: expected a label, `,` and a state"),
        ("des (0,1,2)\n(0,a,-1)\n", "2:6: expected the number of a state"),
        ("des (0,1,2)\n% note\n(0,a,1)\n", "2:1: expected a transition"),
    ] {
        let error = rewritten(text).unwrap_err();
        assert!(error.starts_with(&format!("f:{message}")), "{error}");
    }
}
