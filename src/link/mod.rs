//! Stage interfaces, resource layout and transform feedback.
