@Stamped(by = Office.class)
package post;

import absent.Stamped;
