//! `[report]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// The page's heading. The default is the pipeline's name.
    pub title: Option<String>,
    /// Paragraphs under the heading, parted by empty lines.
    pub about: Option<String>,
    /// A quantity that the simulator varies between tasks. The page draws the scores against it.
    pub sweep: Option<String>,
    /// Parts of task names. The sweep has one figure for each, of the tasks whose names hold it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub series: Vec<String>,
}
