function close(varargin)
    % MATLAB's help promises only of `hidden` that it reaches a figure whose handle is hidden.
    if nargin > 0 && isobject(varargin{1})
        delete(varargin{1});
    elseif any(strcmp(varargin, 'hidden'))
        delete(allchild(0));
    else
        numbers = find(getenv('DOUBLE_FIGURES') == 'o');
        delete(double_figures(numbers(any(strcmp(varargin, 'all')) | numbers == max([0 numbers]))));
    end
end
