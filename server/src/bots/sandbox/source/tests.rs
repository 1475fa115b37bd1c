//! Reading bots as people really hand them in.
