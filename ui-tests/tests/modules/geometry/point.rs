autodiff_runtime::autodiff! {
    #[derive(Clone, Copy)]
    pub struct Point {
        x: f64,
        y: f64,
    }

    impl Point {
        pub fn new(x: f64, y: f64) -> Point {
            Point { x, y }
        }

        pub fn length(self) -> f64 {
            self.x.hypot(self.y)
        }
    }

    impl std::ops::Sub for Point {
        type Output = Point;
        fn sub(self, other: Point) -> Point {
            Point::new(self.x - other.x, self.y - other.y)
        }
    }
}
