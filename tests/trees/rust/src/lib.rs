pub struct Bucket {
    pub burst: u32,
}

impl Bucket {
    pub fn clamp(&self, tokens: u32) -> u32 {
        if tokens > self.burst {
            return self.burst;
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clamps() {
        assert_eq!(Bucket { burst: 5 }.clamp(9), 5);
        assert_eq!(Bucket { burst: 5 }.clamp(3), 3);
    }
}
